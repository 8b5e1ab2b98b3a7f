-- name: PutFirst :exec
-- Event ids only grow, so the latest move has the lowest place.
UPDATE tasks SET place = -(SELECT max(e.id) FROM events e) WHERE tasks.id = ?;

-- name: SetTaskKind :exec
UPDATE tasks SET tags = ?, role = ? WHERE id = ?;

-- name: SetStartsAt :exec
UPDATE tasks SET starts_at = ? WHERE id = ?;

-- name: DueTasks :many
SELECT id, project_id FROM tasks WHERE starts_at <> 0 AND starts_at <= ?;

-- name: SetFoundIn :exec
UPDATE tasks SET found_in = ? WHERE id = ?;

-- name: FoundTasks :many
SELECT id FROM tasks WHERE found_in = ? AND found_in <> 0 ORDER BY id;

-- name: InPlaceClaims :many
SELECT c.task_id FROM projects p JOIN claims c ON c.project_id = p.id AND c.state = 'held' WHERE p.repo = ? AND c.baseline <> '';

-- name: SprintBranches :many
SELECT s.branch FROM projects p JOIN sprints s ON s.project_id = p.id WHERE p.repo = ?;
