-- +goose Up
-- The project's folder within its repository, or empty for the whole of it.
ALTER TABLE projects ADD COLUMN folder TEXT NOT NULL DEFAULT '';

-- What one check did with one set of inputs.
CREATE TABLE outcomes (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    task_id    INTEGER NOT NULL,
    -- A digest of the command, its environment and the files that it depends on.
    inputs     TEXT NOT NULL,
    clean      BOOLEAN NOT NULL,
    passed     BOOLEAN NOT NULL,
    name       TEXT NOT NULL,
    millis     INTEGER NOT NULL,
    -- The tests that failed. In a pass they are known failures.
    failed     TEXT NOT NULL,
    flaky      TEXT NOT NULL
);
CREATE INDEX outcomes_by_inputs ON outcomes (project_id, inputs);
CREATE INDEX outcomes_flaky ON outcomes (project_id, task_id) WHERE flaky <> '[]';

-- The range of ports that a checkout has to itself.
CREATE TABLE port_ranges (
    dir   TEXT PRIMARY KEY NOT NULL,
    first INTEGER NOT NULL UNIQUE
);
