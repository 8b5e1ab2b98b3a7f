-- +goose Up
-- Without place it was not in the order of the queue, and went unused.
DROP INDEX tasks_for_workers;
CREATE INDEX tasks_for_workers ON tasks (project_id, priority, place) WHERE state = 'pending' AND waits = '' AND unattended AND NOT in_goal;
CREATE INDEX tasks_stuck ON tasks (project_id, state, priority, place) WHERE state IN ('blocked', 'failed') AND confined;

CREATE INDEX events_landings ON events (project_id, created_at) WHERE kind IN ('delivered', 'merged');
CREATE INDEX goals_by_project ON goals (project_id);
