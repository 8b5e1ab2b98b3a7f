-- name: AddPull :one
INSERT INTO pulls (project_id, task_id, sprint_id, repository, number, url, branch) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING *;

-- name: lastPull :one
SELECT * FROM pulls WHERE task_id = ? AND sprint_id = ? ORDER BY id DESC LIMIT 1;

-- name: FollowedPulls :many
SELECT * FROM pulls WHERE project_id = ? AND followed AND repository = ? ORDER BY id;

-- name: savePull :exec
UPDATE pulls SET state = ?, followed = ?, head = ?, published_at = ?, ci = ?, rounds = ?, fix_id = ?, unanswered = ? WHERE id = ?;

-- name: AddPullCause :exec
INSERT INTO pull_causes (pull_id, cause) VALUES (?, ?) ON CONFLICT DO NOTHING;

-- name: PullCauses :many
SELECT cause FROM pull_causes WHERE pull_id = ?;

-- name: PullPage :one
SELECT * FROM pull_pages WHERE pull_id = ? AND url = ?;

-- name: SetPullPage :exec
INSERT OR REPLACE INTO pull_pages (pull_id, url, etag, link, body) VALUES (?, ?, ?, ?, ?);

-- name: dropPullPages :exec
DELETE FROM pull_pages WHERE pull_id = ?;
