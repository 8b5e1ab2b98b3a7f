-- +goose Up

-- A moment at which somebody was seen to work on an interactive claim. Each is
-- added to a transaction that is being written anyway.
CREATE TABLE pulses (
    project_id INTEGER NOT NULL,
    created_at INTEGER NOT NULL,
    claim_id   INTEGER NOT NULL,
    PRIMARY KEY (project_id, created_at, claim_id)
) WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER claim_pulsed AFTER INSERT ON claims WHEN new.agent <> 'worker' BEGIN
    INSERT OR IGNORE INTO pulses VALUES (new.project_id, new.created_at, new.id);
END;
-- +goose StatementEnd

-- A call at one of these doors is somebody at work. A worker, a service or a lease running out is not.
-- +goose StatementBegin
CREATE TRIGGER event_pulsed AFTER INSERT ON events
WHEN new.actor LIKE '%(stdio)' OR new.actor LIKE '%(http)' OR new.actor LIKE '%(call)' OR new.actor LIKE '%(terminal)' BEGIN
    INSERT OR IGNORE INTO pulses SELECT project_id, new.created_at, id FROM claims
    WHERE id = (SELECT max(id) FROM claims WHERE task_id = new.task_id) AND agent <> 'worker'
    AND (state = 'held' OR new.kind IN ('delivered', 'released'));
END;
-- +goose StatementEnd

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
