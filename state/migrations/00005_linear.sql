-- +goose Up

-- An issue in Linear that has a task, or that was given to gaffer and awaits a project.
CREATE TABLE linear_issues (
    id         TEXT PRIMARY KEY NOT NULL,
    issue_key  TEXT NOT NULL DEFAULT '',
    title      TEXT NOT NULL DEFAULT '',
    task_id    INTEGER NOT NULL,
    -- It waits for a person to name its project. The client is the one whose account it came through, if any.
    unrouted   BOOLEAN NOT NULL DEFAULT FALSE,
    client     TEXT NOT NULL DEFAULT '',
    -- The user or label by which it is gaffer's to work on, and its latest agent session.
    mark       TEXT NOT NULL DEFAULT '',
    session    TEXT NOT NULL DEFAULT '',
    -- The issue as it was last heard of, in JSON.
    seen       TEXT NOT NULL DEFAULT '{}',

    -- The rest is the sender's: the team that gaffer made the issue for, if it
    -- did; the change that it has begun to write; and what it has shown so far.
    made_for   TEXT NOT NULL DEFAULT '',
    writing    TEXT NOT NULL DEFAULT '{}',
    shown      TEXT NOT NULL DEFAULT '{}'
);
CREATE UNIQUE INDEX linear_issues_by_task ON linear_issues (task_id) WHERE task_id <> 0;
CREATE INDEX linear_issues_by_key ON linear_issues (issue_key);
CREATE INDEX linear_issues_unrouted ON linear_issues (client) WHERE unrouted;

-- News from Linear. Once acted on it loses its body, and its digest stays a while to catch a repeat.
CREATE TABLE linear_inbox (
    id         INTEGER PRIMARY KEY,
    digest     TEXT NOT NULL UNIQUE,
    body       TEXT NOT NULL,
    problem    TEXT NOT NULL DEFAULT '',
    created_at INTEGER NOT NULL
);
CREATE INDEX linear_inbox_unread ON linear_inbox (id) WHERE body <> '';

-- How far each account has been polled, by Linear's clock.
CREATE TABLE linear_cursors (
    account     TEXT PRIMARY KEY NOT NULL,
    issues_at   INTEGER NOT NULL,
    comments_at INTEGER NOT NULL
) WITHOUT ROWID;
