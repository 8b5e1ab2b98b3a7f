-- name: ConversationClaims :many
SELECT * FROM claims
WHERE state <> 'ended' AND (holder <> '' AND holder = sqlc.arg(holder) OR instr(agent, CAST(sqlc.arg(conversation) AS TEXT) || '/') = 1);

-- name: TasksEditedAt :many
SELECT task_id FROM claims
WHERE state <> 'ended' AND instr(CAST(sqlc.arg(path) AS TEXT), worktree || '/') = 1
AND NOT EXISTS (SELECT 1 FROM authors WHERE authors.task_id = claims.task_id AND authors.agent = sqlc.arg(author));

-- name: Repositories :many
SELECT client, name, repo FROM projects;
