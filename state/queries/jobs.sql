-- name: AddJob :one
INSERT INTO jobs (project_id, task_id, name, recipe, tree, dir, clean, process, started_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *;

-- name: Job :one
SELECT * FROM jobs WHERE id = ?;

-- name: JobsFor :many
SELECT * FROM jobs WHERE project_id = ? AND tree = ? AND recipe = ? ORDER BY id DESC LIMIT 20;

-- name: LastJob :one
SELECT * FROM jobs WHERE project_id = ? AND task_id = ? ORDER BY id DESC LIMIT 1;

-- name: RunningJobIn :one
SELECT * FROM jobs WHERE dir = ? AND status = 'running' LIMIT 1;

-- name: RunningTaskJobs :many
SELECT * FROM jobs WHERE project_id = ? AND task_id = ? AND status = 'running';

-- name: FinishJob :execrows
UPDATE jobs SET status = ?, tree = ?, steps = ?, problem = ?, finished_at = ? WHERE id = ? AND status = 'running';

-- name: SetOwed :exec
UPDATE jobs SET owed = ? WHERE id = ?;
