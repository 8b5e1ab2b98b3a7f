-- name: SprintKeyedTasks :many
SELECT * FROM tasks WHERE project_id = ? AND task_key LIKE 'SPRINT-%/%' ORDER BY id;

-- name: SetTaskRow :exec
UPDATE tasks SET task_key = ?, role = ?, estimate = ?, milestone = ?, priority = ? WHERE id = ?;

-- name: RewiredTasks :many
SELECT t.id FROM tasks t WHERE t.sprint_id = ? AND t.sprint_id <> 0 AND EXISTS (
    SELECT 1 FROM events e WHERE e.project_id = t.project_id AND e.task_id = t.id AND e.kind = 'rewired'
);

-- name: AddImportedSprint :one
INSERT INTO sprints (kind, project_id, number, goal, branch, head, plan, document, created_at, closed_at)
VALUES ('sprint', ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *;
