-- name: PutDashboard :exec
INSERT OR REPLACE INTO dashboards (address, process) VALUES (?, ?);

-- name: Dashboards :many
SELECT * FROM dashboards ORDER BY rowid DESC;

-- name: DropDashboard :exec
DELETE FROM dashboards WHERE address = ?;

-- name: AddLogin :exec
INSERT INTO logins (digest, kind, expires_at) VALUES (?, ?, ?);

-- name: CountLogins :one
SELECT count(*) FROM logins WHERE digest = ? AND kind = ? AND expires_at > ?;

-- name: UseLogin :execrows
DELETE FROM logins WHERE digest = ? AND kind = ? AND expires_at > ?;

-- name: DropExpiredLogins :exec
DELETE FROM logins WHERE expires_at <= ?;

-- name: Spending :many
SELECT s.quarter_at, p.client, s.dollars FROM spending s JOIN projects p ON p.id = s.project_id WHERE s.quarter_at >= ?;

-- name: LastCompleted :many
SELECT id, title, priority FROM tasks WHERE project_id = ? AND state = 'completed' ORDER BY delivered_at DESC LIMIT ?;

-- name: DependantIDs :many
SELECT task_id FROM dependencies WHERE needs_id = ? ORDER BY task_id LIMIT ?;

-- name: TaskTimeline :many
SELECT * FROM events WHERE events.id IN (
    SELECT e.id FROM events e WHERE e.project_id = ? AND e.task_id = ? AND e.kind NOT IN ('said', 'ran', 'used') ORDER BY e.id DESC LIMIT ?
) ORDER BY events.id DESC;

-- name: TaskActivity :many
SELECT * FROM events WHERE project_id = ? AND task_id = ? AND kind IN ('said', 'ran', 'used') ORDER BY id DESC LIMIT ?;
