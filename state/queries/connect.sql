-- name: DropLink :exec
DELETE FROM links WHERE project_id = ? AND service = ?;

-- name: DropUnsent :exec
DELETE FROM outbox WHERE project_id = ? AND service = ?;
