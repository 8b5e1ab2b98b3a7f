-- name: DeliveredBetween :many
-- The period's events lead to its tasks, so that older ones are never read.
SELECT * FROM tasks WHERE id IN (
    SELECT e.task_id FROM events e
    WHERE e.project_id = sqlc.arg(project_id) AND e.created_at >= sqlc.arg(since) AND e.created_at < sqlc.arg(until) AND e.kind IN ('delivered', 'merged')
) AND state IN ('in_review', 'completed') LIMIT sqlc.arg(most);
