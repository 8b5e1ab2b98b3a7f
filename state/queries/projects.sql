-- name: AddClient :exec
INSERT INTO clients (name, title, created_at) VALUES (?, ?, ?) ON CONFLICT DO NOTHING;

-- name: Client :one
SELECT * FROM clients WHERE name = ?;

-- name: OtherClients :many
SELECT name FROM clients WHERE name <> ? ORDER BY name;

-- name: AddProject :one
INSERT INTO projects (client, name, repo, folder, default_branch, created_at) VALUES (?, ?, ?, ?, ?, ?) RETURNING *;

-- name: Project :one
SELECT * FROM projects WHERE id = ?;

-- name: ProjectNamed :one
SELECT * FROM projects WHERE client = ? AND name = ?;

-- name: Projects :many
SELECT * FROM projects ORDER BY client, name;

-- name: SetSettled :exec
UPDATE projects SET settled = ? WHERE id = ?;

-- name: SetSeenTip :exec
UPDATE projects SET seen_tip = ? WHERE id = ?;
