-- name: Link :one
SELECT * FROM links WHERE project_id = ? AND service = ?;

-- name: SetLink :exec
INSERT OR REPLACE INTO links (project_id, service, destination, kinds, account) VALUES (?, ?, ?, ?, ?);

-- name: AddServiceAccount :exec
INSERT INTO service_accounts (service, account) VALUES (?, ?) ON CONFLICT DO NOTHING;

-- name: ServiceAccount :one
SELECT * FROM service_accounts WHERE service = ? AND account = ?;

-- name: SetPollAt :exec
UPDATE service_accounts SET poll_at = ? WHERE service = ? AND account = ?;

-- name: MovePollAt :exec
UPDATE service_accounts SET poll_at = sqlc.arg(to_at) WHERE service = sqlc.arg(service) AND account = sqlc.arg(account) AND poll_at = sqlc.arg(from_at);

-- name: SetPollProblem :exec
UPDATE service_accounts SET failures = ?, problem = ? WHERE service = ? AND account = ?;

-- name: SetResumeAt :exec
UPDATE service_accounts SET resume_at = ? WHERE service = ? AND account = ?;

-- name: PollProblems :many
SELECT a.* FROM links l JOIN service_accounts a ON a.service = l.service AND a.account = l.account
WHERE l.project_id = ? AND a.problem <> '';

-- name: Post :exec
INSERT INTO outbox (service, project_id, task_id, event_id, due_at, created_at) VALUES (?, ?, ?, 0, 1, ?);

-- name: PostOpenTasks :exec
INSERT INTO outbox (service, project_id, task_id, event_id, due_at, created_at)
SELECT ?, t.project_id, t.id, 0, 1, ? FROM tasks t
WHERE t.project_id = ? AND (t.state NOT IN ('completed', 'cancelled') OR t.landed <> '' AND t.merged_at = 0)
ORDER BY t.id;

-- name: PostTasksLeftOpen :exec
-- These ended while nothing was told to the service, which still shows them as open.
INSERT INTO outbox (service, project_id, task_id, event_id, due_at, created_at)
SELECT sqlc.arg(service), t.project_id, t.id, 0, 1, sqlc.arg(now) FROM tasks t
WHERE t.project_id = sqlc.arg(project_id) AND t.state IN ('completed', 'cancelled') AND (t.landed = '' OR t.merged_at <> 0) AND (
    sqlc.arg(service) = 'linear' AND EXISTS (
        SELECT 1 FROM linear_issues i WHERE i.task_id = t.id AND i.task_id <> 0
        AND instr(i.shown, CASE t.state WHEN 'completed' THEN '"Phase":"done"' ELSE '"Phase":"dropped"' END) = 0)
    OR sqlc.arg(service) = 'slack' AND EXISTS (SELECT 1 FROM slack_requests r WHERE r.project_id = t.project_id AND r.task_id = t.id AND NOT r.closed)
) ORDER BY t.id;

-- name: NextPost :many
SELECT task_id FROM outbox WHERE project_id = ? AND service = ? AND due_at >= 1 AND due_at <= ? ORDER BY due_at, id LIMIT 1;

-- name: Posts :many
SELECT * FROM outbox WHERE project_id = ? AND service = ? AND task_id = ? ORDER BY id;

-- name: PostedEvents :many
SELECT e.* FROM outbox o JOIN events e ON e.id = o.event_id
WHERE o.project_id = ? AND o.service = ? AND o.task_id = ? AND o.id <= ? ORDER BY o.id;

-- name: DropPosts :exec
DELETE FROM outbox WHERE project_id = ? AND service = ? AND task_id = ? AND id <= ?;

-- name: PostponePosts :exec
UPDATE outbox SET attempts = ?, due_at = ?, problem = ? WHERE project_id = ? AND service = ? AND task_id = ? AND id <= ?;

-- name: RetryPosts :exec
UPDATE outbox SET attempts = 0, due_at = 1 WHERE project_id = ?;

-- name: Unsent :many
SELECT service, problem, due_at = 0 AS failed, count(DISTINCT task_id) AS things, CAST(max(task_id) AS INTEGER) AS task,
    CAST(max(attempts) AS INTEGER) AS attempts, CAST(min(created_at) AS INTEGER) AS since
FROM outbox WHERE project_id = ? GROUP BY service, problem, due_at = 0 ORDER BY failed DESC, since LIMIT ?;

-- name: Remote :one
SELECT * FROM remotes WHERE project_id = ? AND service = ? AND destination = ? AND entity = ?;

-- name: RemotesWithID :many
SELECT * FROM remotes WHERE service = ? AND remote_id = ?;

-- name: SetRemote :exec
INSERT OR REPLACE INTO remotes (project_id, service, destination, entity, remote_id, memo) VALUES (?, ?, ?, ?, ?, ?);
