-- +goose Up

-- A pull request of a stand-alone task or of a sprint. Work delivered after one has ended gets another.
CREATE TABLE pulls (
    id           INTEGER PRIMARY KEY AUTOINCREMENT,
    project_id   INTEGER NOT NULL REFERENCES projects (id),
    task_id      INTEGER NOT NULL,
    sprint_id    INTEGER NOT NULL,
    repository   TEXT NOT NULL,
    number       INTEGER NOT NULL,
    url          TEXT NOT NULL,
    branch       TEXT NOT NULL,
    state        TEXT NOT NULL DEFAULT 'open' CHECK (state IN ('open', 'closed', 'merged')),
    -- Whether it is still worth asking GitHub about.
    followed     BOOLEAN NOT NULL DEFAULT TRUE,
    -- The newest commit that gaffer has put in it.
    head         TEXT NOT NULL DEFAULT '',
    -- The time of the newest delivery whose record and statuses it has.
    published_at INTEGER NOT NULL DEFAULT 0,
    ci           TEXT NOT NULL DEFAULT '',
    -- How often it has sent the work back, and a sprint's latest fix task.
    rounds       INTEGER NOT NULL DEFAULT 0,
    fix_id       INTEGER NOT NULL DEFAULT 0,
    -- Why it would have sent the work back once more than the cap allows.
    unanswered   TEXT NOT NULL DEFAULT ''
);
CREATE INDEX pulls_by_work ON pulls (task_id, sprint_id);
CREATE INDEX pulls_followed ON pulls (project_id) WHERE followed;

-- The red checks and the reviews that have been acted on.
CREATE TABLE pull_causes (
    pull_id INTEGER NOT NULL REFERENCES pulls (id),
    cause   TEXT NOT NULL,
    PRIMARY KEY (pull_id, cause)
) WITHOUT ROWID;

-- GitHub's last answers about a followed pull request, so that any process can ask conditionally.
CREATE TABLE pull_pages (
    pull_id INTEGER NOT NULL REFERENCES pulls (id),
    url     TEXT NOT NULL,
    etag    TEXT NOT NULL,
    link    TEXT NOT NULL,
    body    BLOB NOT NULL,
    PRIMARY KEY (pull_id, url)
);
