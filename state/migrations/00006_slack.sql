-- +goose Up

-- A channel that has served one client, and so cannot become another's.
CREATE TABLE slack_channels (
    id     TEXT PRIMARY KEY NOT NULL,
    client TEXT NOT NULL REFERENCES clients (name) ON UPDATE CASCADE,
    -- Whether the client named it, which rules out sharing it too. If not, it was the global one of the only project.
    own    BOOLEAN NOT NULL
) WITHOUT ROWID;

-- A message that asks a person to sign a gate.
CREATE TABLE slack_requests (
    -- Random, and the value of its buttons.
    id           TEXT PRIMARY KEY NOT NULL,
    project_id   INTEGER NOT NULL REFERENCES projects (id),
    task_id      INTEGER NOT NULL,
    gate         TEXT NOT NULL,
    -- The gate's last signature at the time. Any later one ends the request.
    signature_id INTEGER NOT NULL,
    seal         TEXT NOT NULL,
    env          TEXT NOT NULL,
    -- The content as it is shown. With none there are no buttons, and advice says what to do.
    shown        TEXT NOT NULL,
    advice       TEXT NOT NULL,
    closed       BOOLEAN NOT NULL DEFAULT FALSE
);
CREATE INDEX slack_requests_by_gate ON slack_requests (project_id, task_id, gate);

-- A press of a button that has been acknowledged, and has yet to be acted on.
CREATE TABLE slack_presses (
    id         INTEGER PRIMARY KEY,
    request_id TEXT NOT NULL REFERENCES slack_requests (id),
    user_id    TEXT NOT NULL,
    approves   BOOLEAN NOT NULL,
    channel    TEXT NOT NULL,
    ts         TEXT NOT NULL
);
