-- name: PostedTask :one
-- PostedTask is a task as the HTTP API lists it. Keys are stored in upper case, so its poster's spelling is kept in an event.
SELECT t.id, t.task_key, t.title, t.state, t.priority, t.waits, t.created_at,
    CAST(coalesce((SELECT detail FROM events e WHERE e.project_id = t.project_id AND e.task_id = t.id AND e.kind = 'posted'), '') AS TEXT) AS posted_as,
    CAST(coalesce((SELECT attempts FROM progress p WHERE p.task_id = t.id), 0) AS INTEGER) AS attempts
FROM tasks t WHERE t.id = ?;

-- name: TaskTimes :one
SELECT
    CAST(coalesce((SELECT min(created_at) FROM claims c WHERE c.task_id = t.id), 0) AS INTEGER) AS started,
    CAST(coalesce((
        SELECT created_at FROM events WHERE id = (SELECT max(e.id) FROM events e WHERE e.project_id = t.project_id AND e.task_id = t.id)
    ), t.created_at) AS INTEGER) AS updated
FROM tasks t WHERE t.id = ?;

-- name: RunsSince :many
SELECT ending, count(*) AS runs, CAST(total(dollars) AS REAL) AS dollars, CAST(total(input_tokens + output_tokens + cached_tokens) AS REAL) AS tokens
FROM runs WHERE project_id = ? AND started_at >= ? GROUP BY ending;
