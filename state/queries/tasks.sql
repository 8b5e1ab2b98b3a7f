-- name: AddTask :execlastid
INSERT INTO tasks (project_id, sprint_id, task_key, title, description, acceptance, tags, role,
                   estimate, milestone, priority, unattended, in_goal, waits, created_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: Task :one
SELECT * FROM tasks WHERE id = ?;

-- name: TaskKeyed :one
SELECT * FROM tasks WHERE project_id = ? AND task_key = ? AND task_key <> '';

-- name: TasksKeyed :many
SELECT * FROM tasks WHERE task_key = ? AND task_key <> '';

-- name: PendingTasks :many
-- PendingTasks gives one batch. Ask again until there is none.
-- The index has the tasks that were moved first, and the rest in order of id.
SELECT * FROM tasks WHERE tasks.id IN (
    SELECT m.id FROM tasks m WHERE m.project_id = ?1 AND m.state = 'pending' AND m.priority = ?2 AND m.place < 0 AND m.id > ?3
    UNION ALL
    SELECT r.id FROM tasks r WHERE r.project_id = ?1 AND r.state = 'pending' AND r.priority = ?2 AND r.place = 0 AND r.id > ?3
    ORDER BY 1 LIMIT 1000
) ORDER BY tasks.id;

-- name: UnmergedTasks :many
SELECT * FROM tasks WHERE project_id = ? AND landed <> '' AND merged_at = 0 ORDER BY delivered_at DESC;

-- name: TaskCounts :many
SELECT * FROM task_counts WHERE project_id = ? ORDER BY state;

-- name: setState :execrows
UPDATE tasks SET state = sqlc.arg(to_state), waits = sqlc.arg(waits) WHERE id = sqlc.arg(id) AND state = sqlc.arg(from_state);

-- name: SetWaits :exec
UPDATE tasks SET waits = ? WHERE id = ? AND state = 'pending';

-- name: SetPriority :exec
UPDATE tasks SET priority = ? WHERE id = ?;

-- name: SetTaskText :exec
UPDATE tasks SET title = ?, description = ?, acceptance = ? WHERE id = ?;

-- name: SetTaskFiles :exec
UPDATE tasks SET files = ? WHERE id = ?;

-- name: SetTaskBranch :exec
UPDATE tasks SET branch = ? WHERE id = ?;

-- name: SetDelivery :exec
UPDATE tasks SET base = ?, landed = ?, summary = ?, flags = ?, delivered_at = ?, merged_at = 0, carried = FALSE WHERE id = ?;

-- name: SetMerged :exec
UPDATE tasks SET merged_at = ? WHERE id = ?;

-- name: AddDependency :exec
INSERT INTO dependencies (task_id, needs_id) VALUES (?, ?) ON CONFLICT DO NOTHING;

-- name: DropDependencies :exec
DELETE FROM dependencies WHERE task_id = ?;

-- name: Needs :many
SELECT t.* FROM dependencies d JOIN tasks t ON t.id = d.needs_id WHERE d.task_id = ? ORDER BY d.needs_id;

-- name: NeedIDs :many
SELECT needs_id FROM dependencies WHERE task_id = ? ORDER BY needs_id;

-- name: ActiveTasks :many
SELECT * FROM tasks WHERE project_id = ? AND state = 'active' ORDER BY priority, place, id;

-- name: TasksWaiting :many
-- Joining the name to nothing rids it of the cast's affinity, with which SQLite would not seek on the expression.
SELECT * FROM tasks INDEXED BY tasks_at_gate WHERE project_id = sqlc.arg(project_id) AND state IN ('pending', 'blocked') AND waits LIKE 'the %'
AND substr(waits, 1, instr(waits, ' gate ') + 5) = CAST(sqlc.arg(named) AS TEXT) || '' ORDER BY priority, place, id LIMIT sqlc.arg(most);
