-- +goose Up
-- What the ui gate plays. A task's own rows have no landed commit; its delivery adds copies that have, and those are kept.
CREATE TABLE scenarios (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    task_id    INTEGER NOT NULL REFERENCES tasks (id),
    name       TEXT NOT NULL,
    -- The scenario, as JSON.
    body       TEXT NOT NULL,
    -- It takes the place of the kept ones of its name.
    replaces   BOOLEAN NOT NULL,
    landed     TEXT NOT NULL DEFAULT '',
    UNIQUE (task_id, landed, name)
);
CREATE INDEX scenarios_by_project ON scenarios (project_id);
