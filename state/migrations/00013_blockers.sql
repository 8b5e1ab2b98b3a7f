-- +goose Up
-- Why its issue's blockers in Linear keep the task from starting, if they do.
ALTER TABLE tasks ADD COLUMN blocked_by TEXT NOT NULL DEFAULT '';
CREATE INDEX tasks_in_circles ON tasks (project_id) WHERE state = 'pending' AND blocked_by LIKE '%in a circle%';

-- The ids of the issues that hold it back, with spaces between, and when Linear was last asked for those.
ALTER TABLE linear_issues ADD COLUMN blockers TEXT NOT NULL DEFAULT '';
ALTER TABLE linear_issues ADD COLUMN asked_at INTEGER NOT NULL DEFAULT 0;
-- How much news has come since then that could change the answer.
ALTER TABLE linear_issues ADD COLUMN doubts INTEGER NOT NULL DEFAULT 0;
CREATE INDEX linear_issues_blocked ON linear_issues (blockers) WHERE blockers <> '';
CREATE INDEX linear_issues_doubted ON linear_issues (doubts) WHERE doubts <> 0;
