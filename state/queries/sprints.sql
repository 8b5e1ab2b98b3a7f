-- name: AddSprint :one
INSERT INTO sprints (project_id, kind, number, goal, branch, head, plan, document, created_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *;

-- name: Sprint :one
SELECT * FROM sprints WHERE id = ?;

-- name: SprintNumbered :one
SELECT * FROM sprints WHERE project_id = ? AND kind = ? AND number = ?;

-- name: LastSprint :one
SELECT * FROM sprints WHERE project_id = ? AND kind = 'sprint' ORDER BY number DESC LIMIT 1;

-- name: SetSprintHead :exec
UPDATE sprints SET head = ? WHERE id = ?;

-- name: CloseSprint :exec
UPDATE sprints SET retro = ?, closed_at = ? WHERE id = ? AND closed_at = 0;

-- name: SprintTasks :many
SELECT * FROM tasks WHERE sprint_id = ? AND sprint_id <> 0 ORDER BY id;

-- name: SprintSize :one
SELECT count(*) FROM tasks WHERE sprint_id = ? AND sprint_id <> 0;

-- name: SprintDependencies :many
SELECT d.* FROM tasks t JOIN dependencies d ON d.task_id = t.id WHERE t.sprint_id = ? AND t.sprint_id <> 0;

-- name: CarriedTasks :many
SELECT * FROM tasks WHERE project_id = ? AND carried ORDER BY id;

-- name: SetTaskSprint :exec
UPDATE tasks SET sprint_id = ?, carried = ? WHERE id = ?;
