-- name: SetBlockedBy :exec
UPDATE tasks SET blocked_by = ? WHERE id = ?;

-- name: SetLinearBlockers :exec
UPDATE linear_issues SET blockers = sqlc.arg(blockers), asked_at = sqlc.arg(asked_at), doubts = doubts - sqlc.arg(settled) WHERE id = sqlc.arg(id);

-- name: DoubtLinearBlockers :exec
UPDATE linear_issues SET doubts = doubts + 1 WHERE id = ?;

-- name: LinearIssuesBlockedBy :many
SELECT * FROM linear_issues INDEXED BY linear_issues_blocked WHERE blockers <> '' AND instr(blockers, CAST(sqlc.arg(blocker) AS TEXT));

-- name: LinearIssuesNeededBy :many
-- LinearIssuesNeededBy lists the issues of a task's dependencies that are not delivered.
SELECT i.id FROM dependencies d CROSS JOIN tasks t ON t.id = d.needs_id CROSS JOIN linear_issues i ON i.task_id = t.id AND i.task_id <> 0
WHERE d.task_id = ? AND t.state NOT IN ('in_review', 'completed');

-- name: PostTaskToLinear :exec
INSERT INTO outbox (service, project_id, task_id, event_id, due_at, created_at)
SELECT l.service, t.project_id, t.id, 0, 1, ? FROM tasks t JOIN links l ON l.project_id = t.project_id AND l.service = 'linear' WHERE t.id = ?;

-- name: TasksWithDoubtedBlockers :many
SELECT t.id FROM linear_issues i INDEXED BY linear_issues_doubted CROSS JOIN tasks t ON t.id = i.task_id
WHERE i.doubts <> 0 AND t.state = 'pending' AND t.project_id IN (SELECT value FROM json_each(sqlc.arg(projects))) LIMIT sqlc.arg(most);

-- name: TasksLongestUnasked :many
SELECT t.id FROM tasks t CROSS JOIN linear_issues i ON i.task_id = t.id AND i.task_id <> 0
WHERE t.project_id IN (SELECT value FROM json_each(sqlc.arg(projects))) AND t.state = 'pending'
AND i.issue_key <> '' AND (t.blocked_by <> '') = CAST(sqlc.arg(held) AS BOOLEAN) ORDER BY i.asked_at LIMIT sqlc.arg(most);

-- name: TasksInCircles :many
SELECT * FROM tasks INDEXED BY tasks_in_circles WHERE project_id = ? AND state = 'pending' AND blocked_by LIKE '%in a circle%' LIMIT ?;

-- name: TasksBlockedInLinear :many
SELECT * FROM tasks WHERE project_id = ? AND blocked_by <> '';
