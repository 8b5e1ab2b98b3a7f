-- +goose Up
-- A pending task is in this or in tasks_ready, so filing one that is ready does not write here.
CREATE INDEX tasks_waiting ON tasks (project_id, priority, place) WHERE state = 'pending' AND waits <> '';
