-- name: pulseTask :exec
-- The event that ends a claim is its last sign of work. The window's claims in other projects are marked as left.
INSERT OR IGNORE INTO pulses (project_id, created_at, claim_id, away)
SELECT c.project_id, sqlc.arg(now) AS created_at, c.id, FALSE AS away FROM claims c
WHERE c.id = (SELECT max(l.id) FROM claims l WHERE l.task_id = sqlc.arg(task_id)) AND c.agent <> 'worker'
AND (c.state = 'held' OR CAST(sqlc.arg(ending) AS BOOLEAN))
UNION ALL
SELECT o.project_id, sqlc.arg(now) AS created_at, o.id, TRUE AS away FROM claims c CROSS JOIN claims o INDEXED BY claims_held ON o.holder = c.holder
WHERE c.id = (SELECT max(l.id) FROM claims l WHERE l.task_id = sqlc.arg(task_id)) AND c.agent <> 'worker'
AND (c.state = 'held' OR CAST(sqlc.arg(ending) AS BOOLEAN))
AND c.holder <> '' AND o.state = 'held' AND o.project_id <> c.project_id;

-- name: AddPulse :exec
INSERT OR IGNORE INTO pulses (project_id, created_at, claim_id, away) VALUES (?, ?, ?, ?);

-- name: ClientPulses :many
SELECT u.project_id, u.claim_id, c.task_id, u.created_at, u.away
FROM projects p JOIN pulses u ON u.project_id = p.id JOIN claims c ON c.id = u.claim_id
WHERE p.client = sqlc.arg(client) AND u.created_at >= sqlc.arg(since) AND u.created_at < sqlc.arg(until)
ORDER BY u.claim_id, u.created_at;

-- name: ClientRuns :many
-- A run that is open, or whose gaffer died, lasted until it was last heard from.
SELECT r.project_id, r.task_id, r.dollars, r.estimated, r.started_at, CAST(CASE WHEN r.ending IN ('', 'interrupted') THEN coalesce((
    SELECT max(e.created_at) FROM events e INDEXED BY events_by_task
    WHERE e.project_id = r.project_id AND e.task_id = r.task_id AND e.actor = r.role || ' (run ' || r.id || ')'
), r.started_at) ELSE r.ended_at END - r.started_at AS INTEGER) AS millis
FROM projects p JOIN runs r ON r.project_id = p.id
WHERE p.client = sqlc.arg(client) AND r.started_at >= sqlc.arg(since) AND r.started_at < sqlc.arg(until);

-- name: ClientTimeEntries :many
SELECT t.* FROM projects p JOIN time_entries t ON t.project_id = p.id
WHERE p.client = sqlc.arg(client) AND t.day >= sqlc.arg(first) AND t.day <= sqlc.arg(last) ORDER BY t.day, t.id;

-- name: AddTimeEntry :one
INSERT INTO time_entries (project_id, task_id, day, minutes, note) VALUES (?, ?, ?, ?, ?) RETURNING *;

-- name: DropTimeEntry :one
DELETE FROM time_entries WHERE id = ? RETURNING *;
