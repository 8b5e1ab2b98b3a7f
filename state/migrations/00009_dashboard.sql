-- +goose Up

-- The processes that serve the dashboard. A row may outlive its process.
CREATE TABLE dashboards (
    address TEXT PRIMARY KEY NOT NULL,
    process TEXT NOT NULL
);

-- The digests of what lets a person in: one-time links, and the cookies that they became.
CREATE TABLE logins (
    digest     TEXT PRIMARY KEY NOT NULL,
    kind       TEXT NOT NULL CHECK (kind IN ('link', 'cookie')),
    expires_at INTEGER NOT NULL
) WITHOUT ROWID;

-- The ledger's sums by quarter of an hour, so that a day in any time zone is a few whole rows.
CREATE TABLE spending (
    quarter_at INTEGER NOT NULL,
    project_id INTEGER NOT NULL,
    dollars    REAL NOT NULL,
    PRIMARY KEY (quarter_at, project_id)
) WITHOUT ROWID;

-- +goose StatementBegin
CREATE TRIGGER run_added AFTER INSERT ON runs WHEN new.dollars <> 0 BEGIN
    INSERT INTO spending VALUES (new.started_at / 900000 * 900000, new.project_id, new.dollars)
    ON CONFLICT (quarter_at, project_id) DO UPDATE SET dollars = dollars + excluded.dollars;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER run_spent AFTER UPDATE OF dollars ON runs WHEN new.dollars <> old.dollars BEGIN
    INSERT INTO spending VALUES (new.started_at / 900000 * 900000, new.project_id, new.dollars - old.dollars)
    ON CONFLICT (quarter_at, project_id) DO UPDATE SET dollars = dollars + excluded.dollars;
END;
-- +goose StatementEnd

INSERT INTO spending SELECT started_at / 900000 * 900000, project_id, total(dollars) FROM runs GROUP BY 1, 2;

CREATE INDEX tasks_completed ON tasks (project_id, delivered_at) WHERE state = 'completed';
-- The expression is how a reason begins when it names a gate.
CREATE INDEX tasks_at_gate ON tasks (project_id, substr(waits, 1, instr(waits, ' gate ') + 5), priority, place) WHERE waits LIKE 'the %';
