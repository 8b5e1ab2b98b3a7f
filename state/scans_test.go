package state

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// small are the tables that grow with clients, processes or work in hand, and not with history.
var small = strings.Fields(`clients projects task_counts intents pauses workers goals links outbox dashboards logins
	port_ranges slack_channels slack_presses`)

// thorough are the queries whose plans look as if they read all of a project's rows, with why that is right.
var thorough = map[string]string{
	"ActiveTasks":          "few are active at once",
	"ForgetLinearNews":     "it stops at the second row",
	"KeptScenarios":        "all are played",
	"KnownCommits":         "for gaffer repair",
	"PostOpenTasks":        "once, when a service is connected",
	"PostTasksLeftOpen":    "once, when a service is connected",
	"ProjectClaims":        "for clean-up",
	"ProjectLogs":          "for clean-up",
	"SprintBranches":       "one short row a sprint, when the next is planned",
	"SprintKeyedTasks":     "for an import",
	"TasksBlockedInLinear": "once, when Linear is disconnected",
	"TasksLongestUnasked":  "once a poll, and only those that are pending",
}

func TestNoQueryReadsAllOfAGrowingTable(t *testing.T) {
	t.Parallel()
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "gaffer.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	partial := columnOf(t, db, "name", "SELECT name FROM sqlite_schema WHERE type = 'index' AND sql LIKE '% WHERE %'")
	tables := columnOf(t, db, "name", "SELECT name FROM sqlite_schema WHERE type = 'table'")
	wide := regexp.MustCompile(`^(?:SCAN|SEARCH) (\w+)(?: USING .*INDEX (\w+))?(?: USING PRIMARY KEY)?(?: \(project_id=\?(?: AND state=\?)?\))?$`)

	for name, query := range generatedQueries(t) {
		if strings.Contains(query, ") VALUES (") {
			continue // its plan lists checks of foreign keys that run only after one has failed
		}
		var scans []string
		unbound := make([]any, strings.Count(query, "?"))
		for _, step := range columnOf(t, db, "detail", "EXPLAIN QUERY PLAN "+query, unbound...) {
			found := wide.FindStringSubmatch(step)
			// A SEARCH with no index is a min or max of the row id.
			if found == nil || slices.Contains(partial, found[2]) || step == "SEARCH "+found[1] {
				continue
			}
			table := found[1]
			if aliased := regexp.MustCompile(`(?:FROM|JOIN) (\w+) (?:AS )?` + table + `\b`).FindStringSubmatch(query); aliased != nil {
				table = aliased[1]
			}
			if slices.Contains(tables, table) && !slices.Contains(small, table) {
				scans = append(scans, step)
			}
		}
		if _, excused := thorough[name]; excused != (len(scans) > 0) {
			t.Errorf("%s is listed as thorough: %t, but its scans are %q", name, excused, scans)
		}
	}
}

// These would seek as well on another index, and then read what they do not want.
func TestQueriesUseTheIndexesMadeForThem(t *testing.T) {
	t.Parallel()
	db, err := Open(t.Context(), filepath.Join(t.TempDir(), "gaffer.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	for query, want := range map[string]string{
		deliveredBetween:    "events_landings",
		deliveredUnattended: "events_landings",
		tasksWaiting:        "tasks_at_gate (project_id=? AND <expr>=?)",
	} {
		plan := columnOf(t, db, "detail", "EXPLAIN QUERY PLAN "+query, make([]any, strings.Count(query, "?"))...)
		if !strings.Contains(strings.Join(plan, "\n"), want) {
			t.Errorf("%s does not use %s: %q", query, want, plan)
		}
	}
}

func generatedQueries(t *testing.T) map[string]string {
	t.Helper()
	files, _ := filepath.Glob("*.sql.gen.go") // the pattern is sound
	queries, constant := map[string]string{}, regexp.MustCompile("`-- name: (\\w+) .*\n([^`]*)`")
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range constant.FindAllStringSubmatch(string(source), -1) {
			queries[found[1]] = found[2]
		}
	}
	for name := range thorough {
		if queries[name] == "" {
			t.Errorf("no query is named %s", name)
		}
	}
	return queries
}

func columnOf(t *testing.T, db *DB, column, query string, args ...any) (texts []string) {
	t.Helper()
	err := db.eachRow(t.Context(), func(row Row) error {
		texts = append(texts, row.Text(column))
		return nil
	}, strings.TrimSpace(query), args...)
	if err != nil {
		t.Fatalf("%s: %v", query, err)
	}
	return texts
}
