-- +goose Up

-- Where no new unattended work starts: everywhere (''), for a client, or for a client/project.
CREATE TABLE pauses (
    scope    TEXT PRIMARY KEY NOT NULL,
    reason   TEXT NOT NULL,
    -- 0 lasts until somebody resumes.
    until_at INTEGER NOT NULL
);

-- The processes that run workers. A row may outlive its process.
CREATE TABLE workers (
    process  TEXT PRIMARY KEY NOT NULL,
    slots    INTEGER NOT NULL,
    detached BOOLEAN NOT NULL
);

-- How far the workers have come with a task, and what each phase left for the next.
CREATE TABLE progress (
    task_id    INTEGER PRIMARY KEY REFERENCES tasks (id),
    phase      TEXT NOT NULL,
    -- Launches that failed, and workers that died, in this phase.
    attempts   INTEGER NOT NULL,
    crashes    INTEGER NOT NULL,
    -- Times that the work went back to the executor, and how many of those in a row found it unchanged.
    rounds     INTEGER NOT NULL,
    stalls     INTEGER NOT NULL,
    tree       TEXT NOT NULL,
    plan       TEXT NOT NULL,
    feedback   TEXT NOT NULL,
    summary    TEXT NOT NULL,
    -- The task's budget counts from here.
    started_at INTEGER NOT NULL
);

-- One launch of the claude program: the ledger of unattended work.
CREATE TABLE runs (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    sprint_id  INTEGER NOT NULL,
    task_id    INTEGER NOT NULL,
    phase      TEXT NOT NULL,
    role       TEXT NOT NULL,
    model      TEXT NOT NULL,
    -- The gaffer process that launched it, and the agent's own.
    runner     TEXT NOT NULL,
    process    TEXT NOT NULL DEFAULT '',
    session    TEXT NOT NULL DEFAULT '',
    -- Until it ends, a run holds its whole allowance against the budgets.
    allowance  REAL NOT NULL,
    dollars    REAL NOT NULL DEFAULT 0,
    estimated  BOOLEAN NOT NULL DEFAULT TRUE,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    cached_tokens INTEGER NOT NULL DEFAULT 0,
    ending     TEXT NOT NULL DEFAULT '',
    detail     TEXT NOT NULL DEFAULT '',
    started_at INTEGER NOT NULL,
    ended_at   INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX runs_by_time ON runs (started_at);
CREATE INDEX runs_by_project ON runs (project_id, started_at);
CREATE INDEX runs_by_task ON runs (task_id, started_at);
CREATE INDEX runs_by_sprint ON runs (sprint_id);
CREATE INDEX runs_open ON runs (id) WHERE ended_at = 0;

-- A sprint that plans itself until its goal gate passes.
CREATE TABLE goals (
    sprint_id      INTEGER PRIMARY KEY REFERENCES sprints (id),
    project_id     INTEGER NOT NULL REFERENCES projects (id),
    prompt         TEXT NOT NULL,
    model          TEXT NOT NULL DEFAULT '',
    budget         REAL NOT NULL DEFAULT 0,
    max_iterations INTEGER NOT NULL DEFAULT 0,
    max_tasks      INTEGER NOT NULL DEFAULT 0,
    process        TEXT NOT NULL DEFAULT '',
    phase          TEXT NOT NULL DEFAULT '',
    cycle          INTEGER NOT NULL DEFAULT 0,
    -- Why it last stopped short.
    outcome        TEXT NOT NULL DEFAULT '',
    met_at         INTEGER NOT NULL DEFAULT 0
);

CREATE INDEX tasks_for_workers ON tasks (project_id, priority) WHERE state = 'pending' AND waits = '' AND unattended AND NOT in_goal;
CREATE INDEX tasks_unattended ON tasks (project_id, state) WHERE unattended;
