-- name: ProjectClaims :many
SELECT * FROM claims WHERE task_id IN (SELECT t.id FROM tasks t WHERE t.project_id = ?) ORDER BY claims.id;

-- name: ProjectLogs :many
-- ProjectLogs lists the jobs and runs, each with whether its task is merged, cancelled or done without code.
SELECT CAST(made.kind AS TEXT) AS kind, made.id, CAST(EXISTS (
    SELECT 1 FROM tasks t WHERE t.id = made.task_id AND t.state IN ('completed', 'cancelled') AND (t.landed = '' OR t.merged_at <> 0)
) AS BOOLEAN) AS finished
FROM (
    SELECT 'job' AS kind, j.id, j.task_id FROM jobs j WHERE j.project_id = ?1
    UNION ALL SELECT 'run' AS kind, r.id, r.task_id FROM runs r WHERE r.project_id = ?1
) AS made;

-- name: ProjectProcesses :many
-- ProjectProcesses lists the processes that were last known to be at work on a project.
SELECT j.process FROM jobs j INDEXED BY jobs_running WHERE j.project_id = ?1 AND j.status = 'running'
UNION SELECT r.runner FROM runs r INDEXED BY runs_open WHERE r.project_id = ?1 AND r.ended_at = 0
UNION SELECT g.process FROM goals g WHERE g.project_id = ?1;

-- name: ActiveSince :one
SELECT CAST(EXISTS (SELECT 1 FROM events WHERE project_id = ? AND created_at > ?) AS BOOLEAN);

-- name: KnownCommits :many
-- KnownCommits lists the commits that work in the project's repository was based on.
SELECT t.base FROM tasks t WHERE t.project_id = ?1 AND t.base <> ''
UNION SELECT s.head FROM sprints s WHERE s.project_id = ?1 AND s.head <> ''
UNION SELECT g.base FROM signatures g WHERE g.project_id = ?1 AND g.base <> '';
