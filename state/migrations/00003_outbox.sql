-- +goose Up

-- A project whose events go to a service.
CREATE TABLE links (
    project_id  INTEGER NOT NULL REFERENCES projects (id),
    service     TEXT NOT NULL,
    destination TEXT NOT NULL,
    -- The kinds of event that the service hears of.
    kinds       TEXT NOT NULL,
    -- A digest of the token. Links that share one share its allowance.
    account     TEXT NOT NULL,
    PRIMARY KEY (project_id, service)
) WITHOUT ROWID;

CREATE TABLE service_accounts (
    service   TEXT NOT NULL,
    account   TEXT NOT NULL,
    poll_at   INTEGER NOT NULL DEFAULT 0,
    -- When the service's rate limit ends.
    resume_at INTEGER NOT NULL DEFAULT 0,
    -- How many polls in a row have failed, and why the last did.
    failures  INTEGER NOT NULL DEFAULT 0,
    problem   TEXT NOT NULL DEFAULT '',
    PRIMARY KEY (service, account)
) WITHOUT ROWID;

-- What a service has yet to hear of. A row with no event asks for a catch-up.
CREATE TABLE outbox (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    service    TEXT NOT NULL,
    project_id INTEGER NOT NULL,
    task_id    INTEGER NOT NULL,
    event_id   INTEGER NOT NULL,
    attempts   INTEGER NOT NULL DEFAULT 0,
    -- 0 once it has failed for good.
    due_at     INTEGER NOT NULL,
    problem    TEXT NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL
);
CREATE INDEX outbox_by_task ON outbox (project_id, service, task_id);
CREATE INDEX outbox_due ON outbox (project_id, service, due_at);

-- +goose StatementBegin
CREATE TRIGGER event_posted AFTER INSERT ON events BEGIN
    INSERT INTO outbox (service, project_id, task_id, event_id, due_at, created_at)
    SELECT service, new.project_id, new.task_id, new.id, 1, new.created_at FROM links
    WHERE project_id = new.project_id AND instr(kinds, '"' || new.kind || '"');
END;
-- +goose StatementEnd

-- What a service calls one of gaffer's things, and what the sender needs to remember of it.
CREATE TABLE remotes (
    project_id  INTEGER NOT NULL REFERENCES projects (id),
    service     TEXT NOT NULL,
    destination TEXT NOT NULL,
    entity      TEXT NOT NULL,
    remote_id   TEXT NOT NULL,
    memo        TEXT NOT NULL,
    PRIMARY KEY (project_id, service, destination, entity)
) WITHOUT ROWID;
CREATE INDEX remotes_by_id ON remotes (service, remote_id);
