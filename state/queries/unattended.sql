-- name: PutPause :exec
-- PutPause never shortens a pause.
INSERT INTO pauses (scope, reason, until_at) VALUES (?, ?, ?)
ON CONFLICT (scope) DO UPDATE SET reason = excluded.reason, until_at = excluded.until_at
WHERE excluded.until_at = 0 OR (pauses.until_at <> 0 AND excluded.until_at > pauses.until_at);

-- name: Pauses :many
SELECT * FROM pauses WHERE until_at = 0 OR until_at > ? ORDER BY scope;

-- name: DropPause :exec
DELETE FROM pauses WHERE scope = ?;

-- name: PutWorkers :exec
INSERT OR REPLACE INTO workers (process, slots, detached) VALUES (?, ?, ?);

-- name: Workers :many
SELECT * FROM workers;

-- name: DropWorkers :exec
DELETE FROM workers WHERE process = ?;

-- name: Pulse :one
-- Pulse changes whenever there may be new work for a worker.
SELECT CAST(coalesce((SELECT max(id) FROM events), 0) AS INTEGER) AS last_event, (SELECT count(*) FROM pauses) AS pauses;

-- name: ReadyForWorkers :many
SELECT id, priority FROM tasks INDEXED BY tasks_for_workers
WHERE project_id = ? AND state = 'pending' AND waits = '' AND unattended AND NOT in_goal ORDER BY priority, place, id LIMIT ?;

-- name: WorkerClaims :many
SELECT c.*, t.in_goal, t.sprint_id FROM claims c JOIN tasks t ON t.id = c.task_id WHERE c.state = 'held' AND c.agent = 'worker';

-- name: SetUnattended :exec
UPDATE tasks SET unattended = TRUE WHERE id = ?;

-- name: SetConfined :exec
UPDATE tasks SET confined = TRUE WHERE id = ?;

-- name: DeliveredUnattended :many
-- The list of kinds is the condition of events_landings.
SELECT t.* FROM tasks t WHERE t.id IN
    (SELECT task_id FROM events WHERE events.project_id = ? AND events.created_at >= ? AND kind IN ('delivered', 'merged') AND kind <> 'merged')
AND t.confined ORDER BY t.delivered_at DESC LIMIT ?;

-- name: Progress :one
SELECT * FROM progress WHERE task_id = ?;

-- name: PutProgress :exec
INSERT OR REPLACE INTO progress (task_id, phase, attempts, crashes, rounds, stalls, tree, plan, feedback, summary, started_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: AddRun :one
INSERT INTO runs (project_id, sprint_id, task_id, phase, role, model, runner, allowance, started_at)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING *;

-- name: SaveRun :exec
UPDATE runs SET process = ?, session = ?, dollars = ?, estimated = ?, input_tokens = ?, output_tokens = ?, cached_tokens = ?,
    ending = ?, detail = ?, ended_at = ?
WHERE id = ? AND ended_at = 0;

-- name: OpenRuns :many
SELECT * FROM runs WHERE ended_at = 0;

-- name: TaskRuns :many
SELECT * FROM runs WHERE task_id = ? ORDER BY started_at, id;

-- name: SpentSince :one
SELECT CAST(total(dollars) AS REAL) FROM runs WHERE started_at >= ?;

-- name: SpentOnClient :one
SELECT CAST(total(r.dollars) AS REAL) FROM projects p JOIN runs r ON r.project_id = p.id WHERE p.client = ? AND r.started_at >= ?;

-- name: SpentOnProject :one
SELECT CAST(total(dollars) AS REAL) FROM runs WHERE project_id = ? AND started_at >= ?;

-- name: SpentOnTask :one
SELECT CAST(total(dollars) AS REAL) FROM runs WHERE task_id = ? AND started_at >= ?;

-- name: SpentOnSprint :one
SELECT CAST(total(dollars) AS REAL) FROM runs WHERE sprint_id = ?;

-- name: AddGoal :exec
INSERT INTO goals (sprint_id, project_id, prompt) VALUES (?, ?, ?);

-- name: Goal :one
SELECT * FROM goals WHERE sprint_id = ?;

-- name: Goals :many
SELECT * FROM goals WHERE project_id = ? ORDER BY sprint_id DESC;

-- name: SetGoalLimits :exec
UPDATE goals SET model = ?, budget = ?, max_iterations = ?, max_tasks = ? WHERE sprint_id = ?;

-- name: SaveGoal :exec
UPDATE goals SET process = ?, phase = ?, cycle = ?, outcome = ?, met_at = ? WHERE sprint_id = ?;

-- name: GoalReviews :many
SELECT * FROM signatures WHERE project_id = ? AND task_id = 0 AND gate = 'goal' AND digest = ? ORDER BY id DESC LIMIT ?;

-- name: EventsAfter :many
-- EventsAfter gives one batch. Ask again until there is none.
SELECT * FROM events WHERE id > ? ORDER BY id LIMIT 500;

-- name: StuckUnattended :many
SELECT * FROM tasks WHERE project_id = ? AND state IN ('blocked', 'failed') AND confined LIMIT ?;

-- name: ProjectsAwaitingMerges :many
SELECT * FROM projects p
WHERE EXISTS (SELECT 1 FROM tasks t WHERE t.project_id = p.id AND t.landed <> '' AND t.merged_at = 0)
AND EXISTS (SELECT 1 FROM tasks t WHERE t.project_id = p.id AND t.state = 'pending' AND t.unattended);
