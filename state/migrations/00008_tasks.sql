-- +goose Up
-- Below 0 for a task that was moved to the front of its priority, the latest lowest.
ALTER TABLE tasks ADD COLUMN place INTEGER NOT NULL DEFAULT 0;
-- The task is held until then. It goes back to 0 once that has been noticed.
ALTER TABLE tasks ADD COLUMN starts_at INTEGER NOT NULL DEFAULT 0;
-- The task during which this one was found.
ALTER TABLE tasks ADD COLUMN found_in INTEGER NOT NULL DEFAULT 0;

DROP INDEX tasks_by_state;
DROP INDEX tasks_ready;
CREATE INDEX tasks_by_state ON tasks (project_id, state, priority, place);
CREATE INDEX tasks_ready ON tasks (project_id, priority, place) WHERE state = 'pending' AND waits = '';
CREATE INDEX tasks_held ON tasks (starts_at) WHERE starts_at <> 0;
CREATE INDEX tasks_found ON tasks (found_in) WHERE found_in <> 0;
