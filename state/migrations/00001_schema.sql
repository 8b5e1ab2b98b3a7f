-- Times are Unix milliseconds, 0 for "not yet". Lists are JSON arrays.
-- A task_id or sprint_id without a foreign key is 0 when there is none.

-- +goose Up
CREATE TABLE clients (
    name       TEXT PRIMARY KEY NOT NULL,
    title      TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE projects (
    id             INTEGER PRIMARY KEY AUTOINCREMENT,
    client         TEXT NOT NULL REFERENCES clients (name) ON UPDATE CASCADE,
    name           TEXT NOT NULL,
    repo           TEXT NOT NULL,
    default_branch TEXT NOT NULL,
    -- The state of the project's gates that tasks.waits was worked out from.
    settled        TEXT NOT NULL DEFAULT '',
    -- The default branch's commit when gaffer last looked for merged work.
    seen_tip       TEXT NOT NULL DEFAULT '',
    created_at     INTEGER NOT NULL,
    UNIQUE (client, name)
);

CREATE TABLE sprints (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    kind       TEXT NOT NULL CHECK (kind IN ('sprint', 'goal')),
    number     INTEGER NOT NULL,
    goal       TEXT NOT NULL,
    branch     TEXT NOT NULL,
    -- The newest commit that gaffer put on the branch.
    head       TEXT NOT NULL,
    -- A digest of the request, by which a repeated one is recognised.
    plan       TEXT NOT NULL,
    -- The sprint file as first written, from which a missing one is restored.
    document   TEXT NOT NULL,
    retro      TEXT NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL,
    closed_at  INTEGER NOT NULL DEFAULT 0,
    UNIQUE (project_id, kind, number)
);
CREATE UNIQUE INDEX sprints_open ON sprints (project_id) WHERE closed_at = 0 AND kind = 'sprint';

CREATE TABLE tasks (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id  INTEGER NOT NULL REFERENCES projects (id),
    sprint_id   INTEGER NOT NULL,
    task_key    TEXT NOT NULL,
    title       TEXT NOT NULL,
    description TEXT NOT NULL,
    acceptance  TEXT NOT NULL,
    tags        TEXT NOT NULL,
    role        TEXT NOT NULL,
    estimate    TEXT NOT NULL,
    milestone   TEXT NOT NULL,
    priority    INTEGER NOT NULL CHECK (priority BETWEEN 0 AND 3),
    unattended  BOOLEAN NOT NULL,
    -- Its sprint is a goal, which works on it in place of the workers.
    in_goal     BOOLEAN NOT NULL,
    -- A worker has had it, so whatever runs on its files runs in the sandbox.
    confined    BOOLEAN NOT NULL DEFAULT FALSE,
    state       TEXT NOT NULL DEFAULT 'pending' CHECK (state IN
        ('pending', 'active', 'in_review', 'completed', 'blocked', 'failed', 'cancelled')),
    -- Why a pending, blocked or failed task cannot start. Pending and empty is ready.
    waits       TEXT NOT NULL,
    -- Left unfinished by a closed sprint; the next sprint takes it.
    carried     BOOLEAN NOT NULL DEFAULT FALSE,
    -- The workspace files that a task with no code delivers.
    files       TEXT NOT NULL DEFAULT '[]',
    branch      TEXT NOT NULL DEFAULT '',
    -- The delivered change is base..landed.
    base        TEXT NOT NULL DEFAULT '',
    landed      TEXT NOT NULL DEFAULT '',
    summary     TEXT NOT NULL DEFAULT '',
    -- Ways in which the delivered change weakened the tests.
    flags       TEXT NOT NULL DEFAULT '[]',
    created_at  INTEGER NOT NULL,
    delivered_at INTEGER NOT NULL DEFAULT 0,
    merged_at   INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX tasks_by_state ON tasks (project_id, state, priority);
CREATE INDEX tasks_ready ON tasks (project_id, priority) WHERE state = 'pending' AND waits = '';
CREATE INDEX tasks_by_sprint ON tasks (sprint_id) WHERE sprint_id <> 0;
CREATE INDEX tasks_carried ON tasks (project_id) WHERE carried;
CREATE INDEX tasks_unmerged ON tasks (project_id, delivered_at) WHERE landed <> '' AND merged_at = 0;
CREATE UNIQUE INDEX tasks_by_key ON tasks (task_key, project_id) WHERE task_key <> '';

CREATE TABLE dependencies (
    task_id  INTEGER NOT NULL REFERENCES tasks (id),
    needs_id INTEGER NOT NULL REFERENCES tasks (id),
    PRIMARY KEY (task_id, needs_id)
) WITHOUT ROWID;
CREATE INDEX dependants ON dependencies (needs_id);

-- Triggers keep these, so that a count costs the same at any size.
CREATE TABLE task_counts (
    project_id INTEGER NOT NULL,
    state      TEXT NOT NULL,
    total      INTEGER NOT NULL,
    ready      INTEGER NOT NULL,
    PRIMARY KEY (project_id, state)
) WITHOUT ROWID;

CREATE VIRTUAL TABLE task_search USING fts4(content="tasks", title, description, acceptance, tags, tokenize=unicode61);

-- +goose StatementBegin
CREATE TRIGGER task_added AFTER INSERT ON tasks BEGIN
    INSERT INTO task_search (docid, title, description, acceptance, tags)
    VALUES (new.id, new.title, new.description, new.acceptance, new.tags);
    INSERT INTO task_counts VALUES (new.project_id, new.state, 1, new.state = 'pending' AND new.waits = '')
    ON CONFLICT (project_id, state) DO UPDATE SET total = total + 1, ready = ready + excluded.ready;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER task_moved AFTER UPDATE OF state, waits ON tasks BEGIN
    UPDATE task_counts SET total = total - 1, ready = ready - (old.state = 'pending' AND old.waits = '')
    WHERE project_id = old.project_id AND state = old.state;
    INSERT INTO task_counts VALUES (new.project_id, new.state, 1, new.state = 'pending' AND new.waits = '')
    ON CONFLICT (project_id, state) DO UPDATE SET total = total + 1, ready = ready + excluded.ready;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER task_rewording BEFORE UPDATE OF title, description, acceptance, tags ON tasks BEGIN
    DELETE FROM task_search WHERE docid = old.id;
END;
-- +goose StatementEnd

-- +goose StatementBegin
CREATE TRIGGER task_reworded AFTER UPDATE OF title, description, acceptance, tags ON tasks BEGIN
    INSERT INTO task_search (docid, title, description, acceptance, tags)
    VALUES (new.id, new.title, new.description, new.acceptance, new.tags);
END;
-- +goose StatementEnd

CREATE TABLE claims (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    token      TEXT NOT NULL UNIQUE,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    task_id    INTEGER NOT NULL REFERENCES tasks (id),
    -- The process of the window that holds it, and the agent there that took it.
    holder     TEXT NOT NULL,
    agent      TEXT NOT NULL,
    worktree   TEXT NOT NULL,
    git_dir    TEXT NOT NULL,
    -- A claim in the person's own checkout leaves out the paths that were
    -- already changed there; baseline is the tree as the claim found it.
    baseline   TEXT NOT NULL,
    left_out   TEXT NOT NULL,
    state      TEXT NOT NULL DEFAULT 'held' CHECK (state IN ('held', 'lapsed', 'ended')),
    -- What ended it, for the holder of the dead token.
    ending     TEXT NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL,
    expires_at INTEGER NOT NULL
);
CREATE INDEX claims_by_task ON claims (task_id);
CREATE UNIQUE INDEX claims_live ON claims (task_id) WHERE state <> 'ended';
CREATE INDEX claims_by_project ON claims (project_id) WHERE state <> 'ended';
CREATE INDEX claims_held ON claims (project_id, expires_at) WHERE state = 'held';

-- The agents that edited or committed a task's change. They cannot review it.
CREATE TABLE authors (
    task_id INTEGER NOT NULL REFERENCES tasks (id),
    agent   TEXT NOT NULL,
    PRIMARY KEY (task_id, agent)
) WITHOUT ROWID;

CREATE TABLE signatures (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    task_id    INTEGER NOT NULL,
    gate       TEXT NOT NULL,
    verdict    TEXT NOT NULL CHECK (verdict IN ('approved', 'conditions', 'blocked', 'waived')),
    signer     TEXT NOT NULL CHECK (signer IN ('self-reported', 'independent', 'person')),
    actor      TEXT NOT NULL,
    -- What it covered: a digest of text and files, and for a change the tree
    -- with the commit that it was measured against.
    digest     TEXT NOT NULL,
    tree       TEXT NOT NULL,
    base       TEXT NOT NULL,
    notes      TEXT NOT NULL,
    answers    TEXT NOT NULL,
    metrics    TEXT NOT NULL,
    -- For the brief: the environment in which the project's commands run.
    env        TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX signatures_by_gate ON signatures (project_id, task_id, gate);

CREATE TABLE signed_files (
    signature_id INTEGER NOT NULL REFERENCES signatures (id),
    path         TEXT NOT NULL,
    content      TEXT NOT NULL,
    PRIMARY KEY (signature_id, path)
);

-- A run of a project's commands, made by a process of its own.
CREATE TABLE jobs (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id  INTEGER NOT NULL REFERENCES projects (id),
    task_id     INTEGER NOT NULL,
    name        TEXT NOT NULL,
    -- A digest of the commands and their environment.
    recipe      TEXT NOT NULL,
    tree        TEXT NOT NULL,
    dir         TEXT NOT NULL,
    -- Whether dir is the checkout that only gaffer touches.
    clean       BOOLEAN NOT NULL,
    process     TEXT NOT NULL,
    status      TEXT NOT NULL DEFAULT 'running' CHECK (status IN ('running', 'passed', 'failed')),
    steps       TEXT NOT NULL DEFAULT '[]',
    problem     TEXT NOT NULL DEFAULT '',
    -- A caller gave up waiting, and will come back for this result.
    owed        BOOLEAN NOT NULL DEFAULT FALSE,
    started_at  INTEGER NOT NULL,
    finished_at INTEGER NOT NULL DEFAULT 0
);
CREATE INDEX jobs_by_input ON jobs (project_id, tree, recipe);
CREATE INDEX jobs_by_task ON jobs (project_id, task_id);
CREATE INDEX jobs_running ON jobs (dir) WHERE status = 'running';

-- The signature and the job by which each gate let a task's latest delivery through.
CREATE TABLE proofs (
    task_id      INTEGER NOT NULL REFERENCES tasks (id),
    gate         TEXT NOT NULL,
    signature_id INTEGER NOT NULL,
    job_id       INTEGER NOT NULL,
    UNIQUE (task_id, gate)
);

-- A delivery whose branch is about to move. One that outlives its process is
-- completed if the branch did move, and dropped if not.
CREATE TABLE intents (
    task_id    INTEGER PRIMARY KEY REFERENCES tasks (id),
    project_id INTEGER NOT NULL REFERENCES projects (id),
    branch     TEXT NOT NULL,
    base       TEXT NOT NULL,
    landed     TEXT NOT NULL,
    tree       TEXT NOT NULL,
    summary    TEXT NOT NULL,
    flags      TEXT NOT NULL,
    created_at INTEGER NOT NULL
);

CREATE TABLE events (
    id         INTEGER PRIMARY KEY,
    project_id INTEGER NOT NULL REFERENCES projects (id),
    task_id    INTEGER NOT NULL,
    actor      TEXT NOT NULL,
    kind       TEXT NOT NULL,
    detail     TEXT NOT NULL,
    tree       TEXT NOT NULL,
    created_at INTEGER NOT NULL
);
CREATE INDEX events_by_time ON events (project_id, created_at);
CREATE INDEX events_by_task ON events (project_id, task_id, kind);
