-- name: AddClaim :one
INSERT INTO claims (token, project_id, task_id, holder, agent, worktree, git_dir, baseline, left_out, created_at, expires_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *;

-- name: ClaimByToken :one
SELECT * FROM claims WHERE token = ?;

-- name: TaskClaims :many
SELECT * FROM claims WHERE task_id = ? ORDER BY id;

-- name: LastClaim :one
SELECT * FROM claims WHERE task_id = ? ORDER BY id DESC LIMIT 1;

-- name: LiveClaims :many
SELECT * FROM claims WHERE state <> 'ended' AND project_id = ? ORDER BY id;

-- name: ExpiredClaims :many
SELECT * FROM claims WHERE project_id = ? AND state = 'held' AND expires_at < ?;

-- name: LapseClaim :exec
UPDATE claims SET state = 'lapsed' WHERE id = ? AND state = 'held';

-- name: RenewClaim :exec
UPDATE claims SET state = 'held', holder = ?, expires_at = ? WHERE id = ? AND state <> 'ended';

-- name: RenewHolder :exec
UPDATE claims SET expires_at = ? WHERE state = 'held' AND holder = ?;

-- name: EndClaims :exec
UPDATE claims SET state = 'ended', ending = ?, expires_at = min(expires_at, CAST(unixepoch('subsec') * 1000 AS INTEGER))
WHERE task_id = ? AND state <> 'ended';

-- name: AddAuthor :exec
INSERT INTO authors (task_id, agent) VALUES (?, ?) ON CONFLICT DO NOTHING;

-- name: Authors :many
SELECT agent FROM authors WHERE task_id = ?;

-- name: PutIntent :exec
INSERT OR REPLACE INTO intents (task_id, project_id, branch, base, landed, tree, summary, flags, created_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: Intents :many
SELECT * FROM intents;

-- name: DropIntent :execrows
DELETE FROM intents WHERE task_id = ?;
