-- name: DependantsAtNeeds :many
-- DependantsAtNeeds lists what is needed by each of a task's dependants that nothing else holds back.
SELECT t.id, t.sprint_id, t.in_goal, t.waits, n.id AS need_id, n.state, n.sprint_id AS need_sprint_id, n.in_goal AS need_in_goal, n.landed, n.merged_at
FROM dependencies dependant CROSS JOIN tasks t ON t.id = dependant.task_id
CROSS JOIN dependencies d ON d.task_id = t.id CROSS JOIN tasks n ON n.id = d.needs_id
WHERE dependant.needs_id = ? AND t.state = 'pending' AND (t.waits = '' OR t.waits LIKE 'it depends on %')
ORDER BY dependant.task_id, d.needs_id;

-- name: setWaitsOfAll :exec
UPDATE tasks SET waits = sqlc.arg(waits) WHERE id IN (SELECT value FROM json_each(sqlc.arg(ids)));

-- name: SignaturesOfAll :many
SELECT * FROM signatures WHERE project_id = sqlc.arg(project_id) AND gate = sqlc.arg(gate)
AND task_id IN (SELECT value FROM json_each(sqlc.arg(ids))) ORDER BY task_id, signatures.id;

-- name: DependentAmong :many
SELECT DISTINCT task_id FROM dependencies WHERE task_id IN (SELECT value FROM json_each(sqlc.arg(ids)));
