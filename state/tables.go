package state

import (
	"context"
	"fmt"
	"strings"
)

// A table tells export, import and rename what the schema does not.
type table struct {
	name string
	// owner is the condition on the rows of the client :client. It is empty where rows belong to none.
	owner string
	// stays marks rows that are not exported, because they follow from others, or belong to this machine or its connections.
	stays bool
	// These list columns, separated by spaces: those that hold a client or a client/project,
	// an absolute path, and a process of this machine.
	names, paths, processes string
}

const (
	ofClient    = "client = :client"
	ofProject   = "project_id IN (SELECT id FROM projects WHERE " + ofClient + ")"
	ofTask      = "task_id IN (SELECT id FROM tasks WHERE " + ofProject + ")"
	ofSignature = "signature_id IN (SELECT id FROM signatures WHERE " + ofProject + ")"
)

// tables lists every table, each after those that it refers to.
var tables = []table{
	{name: "clients", owner: "name = :client", names: "name"},
	{name: "projects", owner: ofClient, names: "client", paths: "repo"},
	{name: "sprints", owner: ofProject},
	{name: "tasks", owner: ofProject},
	{name: "dependencies", owner: ofTask},
	{name: "claims", owner: ofProject, paths: "worktree git_dir", processes: "holder"},
	{name: "authors", owner: ofTask},
	{name: "pulses", owner: ofProject},
	{name: "time_entries", owner: ofProject},
	{name: "signatures", owner: ofProject},
	{name: "signed_files", owner: ofSignature},
	{name: "jobs", owner: ofProject, paths: "dir", processes: "process"},
	{name: "outcomes", owner: ofProject},
	{name: "scenarios", owner: ofProject},
	{name: "proofs", owner: ofTask},
	{name: "events", owner: ofProject},
	{name: "pauses", owner: "instr(scope || '/', :client || '/') = 1", names: "scope"},
	{name: "progress", owner: ofTask},
	{name: "runs", owner: ofProject, processes: "runner process"},
	{name: "goals", owner: ofProject, processes: "process"},
	{name: "remotes", owner: ofProject},
	{name: "pulls", owner: ofProject},
	{name: "pull_causes", owner: "pull_id IN (SELECT id FROM pulls WHERE " + ofProject + ")"},
	{name: "linear_issues", owner: ofTask + " OR task_id = 0 AND " + ofClient, names: "client"},
	{name: "intents", stays: true},
	{name: "task_counts", stays: true},
	{name: "spending", stays: true},
	{name: "dashboards", stays: true},
	{name: "logins", stays: true},
	{name: "port_ranges", stays: true, paths: "dir"},
	{name: "workers", stays: true},
	{name: "links", stays: true},
	{name: "service_accounts", stays: true},
	{name: "outbox", stays: true},
	{name: "pull_pages", stays: true},
	{name: "linear_inbox", stays: true},
	{name: "linear_cursors", stays: true},
	{name: "slack_channels", stays: true, names: "client"},
	{name: "slack_requests", stays: true},
	{name: "slack_presses", stays: true},
}

// idColumns pairs each column that holds an id, or 0 for none, with the table that the id is from.
var idColumns = [][2]string{
	{"claim_id", "claims"},
	{"project_id", "projects"}, {"sprint_id", "sprints"}, {"task_id", "tasks"}, {"needs_id", "tasks"}, {"found_in", "tasks"},
	{"signature_id", "signatures"}, {"job_id", "jobs"}, {"pull_id", "pulls"}, {"fix_id", "tasks"},
}

// target returns the table whose ids an integer column holds, if any.
func (t table) target(column string) string {
	if column == "id" {
		return t.name
	}
	for _, pair := range idColumns {
		if pair[0] == column {
			return pair[1]
		}
	}
	return ""
}

// RenameClient gives a client another name and title in every table.
func (tx *Tx) RenameClient(ctx context.Context, from, to, title string) error {
	for _, t := range tables {
		if err := tx.replaceStart(ctx, t.name, t.names, from, to); err != nil {
			return err
		}
	}
	_, err := tx.db.ExecContext(ctx, "UPDATE clients SET title = ? WHERE name = ?", title, to)
	return err
}

// Relocate follows a folder that has moved, in every stored path.
func (tx *Tx) Relocate(ctx context.Context, from, to string) error {
	for _, t := range tables {
		if err := tx.replaceStart(ctx, t.name, t.paths, from, to); err != nil {
			return err
		}
	}
	return nil
}

// replaceStart changes the values that are from, or begin with it and a slash.
func (tx *Tx) replaceStart(ctx context.Context, table, columns, from, to string) error {
	for column := range strings.FieldsSeq(columns) {
		statement := fmt.Sprintf("UPDATE OR REPLACE %s SET %[2]s = ?2 || substr(%[2]s, length(?1) + 1) WHERE instr(%[2]s || '/', ?1 || '/') = 1", table, column)
		if _, err := tx.db.ExecContext(ctx, statement, from, to); err != nil {
			return err
		}
	}
	return nil
}

// columns returns the declared type of each of a table's columns.
func (q *Queries) columns(ctx context.Context, table string) (map[string]string, error) {
	types := map[string]string{}
	err := q.eachRow(ctx, func(row Row) error {
		types[row.Text("name")] = row.Text("type")
		return nil
	}, "SELECT name, type FROM pragma_table_info(?)", table)
	return types, err
}
