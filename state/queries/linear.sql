-- name: LinearIssue :one
SELECT * FROM linear_issues WHERE id = ?;

-- name: LinearIssueOf :one
SELECT * FROM linear_issues WHERE task_id = ? AND task_id <> 0;

-- name: TasksWithLinearKey :many
SELECT t.* FROM linear_issues i JOIN tasks t ON t.id = i.task_id WHERE i.issue_key = ? AND i.issue_key <> '';

-- name: UnroutedLinearIssues :many
SELECT * FROM linear_issues INDEXED BY linear_issues_unrouted WHERE unrouted ORDER BY rowid;

-- name: UnroutedLinearIssuesFor :many
SELECT * FROM linear_issues WHERE unrouted AND client IN ('', ?) LIMIT ?;

-- name: SeeLinearIssue :exec
INSERT INTO linear_issues (id, issue_key, title, task_id, unrouted, client, mark, session, seen) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (id) DO UPDATE SET issue_key = excluded.issue_key, title = excluded.title, task_id = excluded.task_id,
    unrouted = excluded.unrouted, client = excluded.client, mark = excluded.mark, session = excluded.session, seen = excluded.seen;

-- name: PlanLinearIssue :exec
INSERT INTO linear_issues (id, task_id, made_for) VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET task_id = excluded.task_id;

-- name: DropLinearIssueOf :exec
DELETE FROM linear_issues WHERE task_id = ? AND task_id <> 0;

-- name: SetLinearWriting :exec
UPDATE linear_issues SET writing = ? WHERE id = ?;

-- name: SetLinearShown :exec
UPDATE linear_issues SET shown = ? WHERE id = ?;

-- name: AddLinearNews :exec
INSERT INTO linear_inbox (digest, body, created_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING;

-- name: HasLinearNews :one
SELECT count(*) FROM linear_inbox WHERE digest = ?;

-- name: UnreadLinearNews :many
-- UnreadLinearNews gives one batch. Ask again until there is none.
SELECT * FROM linear_inbox WHERE body <> '' AND id > ? ORDER BY id LIMIT 50;

-- name: SetLinearNewsRead :exec
UPDATE linear_inbox SET body = '', problem = '' WHERE id = ?;

-- name: SetLinearNewsProblem :exec
UPDATE linear_inbox SET problem = ? WHERE id = ?;

-- name: StuckLinearNews :many
SELECT problem FROM linear_inbox WHERE body <> '' AND problem <> '' LIMIT 1;

-- name: ForgetLinearNews :exec
-- Rows are in order of time, so only the oldest few need a look.
DELETE FROM linear_inbox WHERE id IN (SELECT id FROM linear_inbox ORDER BY id LIMIT 2) AND body = '' AND linear_inbox.created_at < ?;

-- name: LinearCursor :one
SELECT * FROM linear_cursors WHERE account = ?;

-- name: SetLinearCursor :exec
INSERT OR REPLACE INTO linear_cursors (account, issues_at, comments_at) VALUES (?, ?, ?);

-- name: TasksDueInLinear :many
-- TasksDueInLinear gives enough to fill a request. The rest have their own turns.
SELECT task_id FROM outbox WHERE project_id = ? AND service = 'linear' AND due_at >= 1 AND due_at <= ? AND task_id <> 0
ORDER BY due_at, id LIMIT 200;

-- name: TaskMilestones :many
-- TaskMilestones lists, newest first, as much of a task's story as somebody outside is shown. It leaves out one actor's notes.
SELECT * FROM events WHERE project_id = ? AND task_id = ? AND kind IN
    ('claimed', 'released', 'lapsed', 'note', 'blocked', 'unblocked', 'retried', 'cancelled', 'reopened',
     'committed', 'delivered', 'pull opened', 'pull closed', 'needs you')
AND (kind <> 'note' OR actor <> ?) ORDER BY id DESC LIMIT 20;

-- name: LastRewording :one
SELECT CAST(coalesce(max(id), 0) AS INTEGER) FROM events WHERE project_id = ? AND task_id = ? AND kind = 'reworded' AND actor <> ?;

-- name: PostToLinearLater :exec
INSERT INTO outbox (service, project_id, task_id, event_id, due_at, created_at) VALUES ('linear', ?, ?, 0, ?, ?);
