-- +goose Up

-- A moment at which somebody was seen to work on an interactive claim. Each is
-- added to a transaction that is being written anyway.
CREATE TABLE pulses (
    project_id INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    claim_id   INTEGER NOT NULL,
    PRIMARY KEY (project_id, created_at, claim_id)
) WITHOUT ROWID;

-- Time that a person entered.
CREATE TABLE time_entries (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    task_id    INTEGER NOT NULL,
    -- A date such as 2026-03-31, which stays the same in every time zone.
    day        TEXT NOT NULL,
    minutes    INTEGER NOT NULL CHECK (minutes > 0),
    note       TEXT NOT NULL
);
CREATE INDEX time_entries_by_day ON time_entries (project_id, day);
