-- name: SlackChannels :many
SELECT * FROM slack_channels;

-- name: AddSlackChannel :exec
INSERT INTO slack_channels (id, client, own) VALUES (?, ?, ?)
ON CONFLICT (id) DO UPDATE SET own = own OR excluded.own WHERE client = excluded.client;

-- name: DropSlackChannels :exec
DELETE FROM slack_channels WHERE client = ?;

-- name: UntoldEvents :many
SELECT e.* FROM outbox o JOIN events e ON e.id = o.event_id
WHERE o.project_id = ? AND o.service = ? AND o.event_id > ? ORDER BY o.event_id;

-- name: DigestedTasks :many
SELECT * FROM tasks WHERE id IN (
    SELECT e.task_id FROM events e
    WHERE e.project_id = ? AND e.created_at >= sqlc.arg(since) AND e.created_at < sqlc.arg(until)
    AND e.kind IN ('claimed', 'delivered', 'merged', 'blocked', 'failed', 'reopened')
) ORDER BY id;

-- name: AddSlackRequest :exec
INSERT INTO slack_requests (id, project_id, task_id, gate, signature_id, seal, env, shown, advice) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: SlackRequest :one
SELECT * FROM slack_requests WHERE id = ?;

-- name: LastSlackRequest :one
SELECT * FROM slack_requests WHERE project_id = ? AND task_id = ? AND gate = ? ORDER BY rowid DESC LIMIT 1;

-- name: OpenSlackRequests :many
SELECT * FROM slack_requests WHERE project_id = ? AND task_id = ? AND NOT closed ORDER BY rowid;

-- name: CloseSlackRequest :exec
UPDATE slack_requests SET closed = TRUE, shown = '' WHERE id = ?;

-- name: AddSlackPress :exec
INSERT INTO slack_presses (request_id, user_id, approves, channel, ts) VALUES (?, ?, ?, ?, ?);

-- name: SlackPresses :many
SELECT p.* FROM slack_presses p JOIN slack_requests r ON r.id = p.request_id WHERE r.project_id = ? AND r.task_id = ? ORDER BY p.id;

-- name: DropSlackPress :exec
DELETE FROM slack_presses WHERE id = ?;
