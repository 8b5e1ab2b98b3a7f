-- name: addEvent :exec
INSERT INTO events (project_id, task_id, actor, kind, detail, tree, created_at) VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: EventsSince :many
SELECT * FROM events WHERE project_id = ? AND created_at >= ? ORDER BY created_at DESC, id DESC LIMIT ?;

-- name: TaskEvents :many
SELECT * FROM events WHERE events.id IN (
    SELECT e.id FROM events e WHERE e.project_id = ? AND e.task_id = ? ORDER BY e.id LIMIT ?
) ORDER BY events.id;

-- name: LastEvents :many
SELECT * FROM events WHERE project_id = ? AND task_id = ? AND kind = ? ORDER BY id DESC LIMIT ?;
