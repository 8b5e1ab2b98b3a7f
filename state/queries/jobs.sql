-- name: AddJob :one
INSERT INTO jobs (project_id, task_id, name, recipe, tree, dir, clean, process, started_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *;

-- name: Job :one
SELECT * FROM jobs WHERE id = ?;

-- name: JobsFor :many
-- JobsFor gives the latest runs. Missing an older pass costs only another run.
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

-- name: LastJobNamed :one
SELECT * FROM jobs WHERE project_id = ? AND task_id = 0 AND name = ? AND status <> 'running' ORDER BY id DESC LIMIT 1;

-- name: AddOutcome :exec
INSERT INTO outcomes (project_id, task_id, inputs, clean, passed, name, millis, failed, flaky) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: Outcomes :many
SELECT * FROM outcomes WHERE project_id = ? AND inputs = ? ORDER BY id DESC;

-- name: FlakyOutcomes :many
SELECT * FROM outcomes WHERE project_id = ? AND task_id = ? AND flaky <> '[]' ORDER BY id;

-- name: PortRange :one
SELECT first FROM port_ranges WHERE dir = ?;

-- name: PortRanges :many
SELECT first, CAST(
    dir IN (SELECT worktree FROM claims WHERE state <> 'ended') OR dir IN (SELECT jobs.dir FROM jobs WHERE status = 'running')
AS BOOLEAN) AS busy FROM port_ranges ORDER BY rowid;

-- name: SetPortRange :exec
INSERT OR REPLACE INTO port_ranges (dir, first) VALUES (?, ?);
