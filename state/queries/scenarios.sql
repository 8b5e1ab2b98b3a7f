-- name: PutScenario :exec
INSERT INTO scenarios (project_id, task_id, name, body, replaces) VALUES (?, ?, ?, ?, ?)
ON CONFLICT (task_id, landed, name) DO UPDATE SET body = excluded.body, replaces = excluded.replaces;

-- name: DropScenario :execrows
DELETE FROM scenarios WHERE task_id = ? AND landed = '' AND name = ?;

-- name: OwnScenarios :many
SELECT * FROM scenarios WHERE task_id = ? AND landed = '' ORDER BY id;

-- name: KeptScenarios :many
SELECT sqlc.embed(scenarios), tasks.merged_at FROM scenarios JOIN tasks ON tasks.id = scenarios.task_id
WHERE scenarios.project_id = ? AND scenarios.landed <> '' ORDER BY scenarios.id;

-- name: KeepScenarios :exec
-- Nothing is kept of a delivery for which the gate was waived.
INSERT OR IGNORE INTO scenarios (project_id, task_id, name, body, replaces, landed)
SELECT own.project_id, own.task_id, own.name, own.body, own.replaces, tasks.landed
FROM scenarios AS own
JOIN tasks ON tasks.id = own.task_id
JOIN proofs ON proofs.task_id = own.task_id AND proofs.gate = 'ui' AND proofs.job_id <> 0
WHERE own.task_id = ? AND own.landed = '' ORDER BY own.id;

-- name: CountScenarioRevisions :one
SELECT count(*) FROM events WHERE project_id = ? AND task_id = ? AND kind IN ('changed scenario', 'dropped scenario');
