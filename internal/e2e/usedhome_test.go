package e2e

import (
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// Homes that earlier versions left are a promise to their users. A change that
// fails these tests needs a migration, not a change to a test or to a packed home.

func TestEveryUsedHomeOpensWhole(t *testing.T) {
	t.Parallel()
	homes := succeeded(filepath.Glob(packedHomes + "/*.tar.gz"))
	if len(homes) == 0 {
		t.Fatal("there is no packed home")
	}
	for _, packed := range homes {
		t.Run(filepath.Base(packed), func(t *testing.T) {
			t.Parallel()
			w := unpackHome(t, packed)
			rows, files := everyRow(t, w), everyFile(t, w)
			for _, kind := range []string{
				"config.toml", "token", "secrets/*/*.env", "sessions/conversation-*", "roles/*.md", "templates/*.md", "patterns/*.md",
				"runs/job-*.log", "runs/run-*.jsonl", "evidence/*/*.jpg", "clients/acme/brief.md", shopFolder + "gaffer.toml", shopFolder + "sprints/CURRENT",
				shopFolder + "specs/.history/*", shopFolder + "specs/adr/*", shopFolder + "design/*", shopFolder + "handoffs/*", shopFolder + "deliverables/*.html",
			} {
				if len(succeeded(filepath.Glob(filepath.Join(w.GafferHome, kind)))) == 0 {
					t.Errorf("the packed home has no %s", kind)
				}
			}

			s := shop{World: w, Door: w.CLI(), repo: w.Folder(rows["projects"][0]["repo"].(string))}
			s.Call("list_tasks", nil).Want("total", fmt.Sprint(len(rows["tasks"])))
			if packed == homes[len(homes)-1] {
				wantRowsForEveryTable(t, w, rows)
			}
			wantRowsKept(t, rows, everyRow(t, w))
			now := everyFile(t, w)
			maps.DeleteFunc(now, func(name, _ string) bool { _, had := files[name]; return !had })
			wantSame(t, "files", files, now)

			readUsedHome(t, s, rows)
			workOnInUsedHome(t, s, rows)
		})
	}
}

const shopFolder = "clients/acme/projects/shop/"

// wantRowsKept requires each old value in its old column. There may be new rows, columns and tables.
func wantRowsKept(t *testing.T, before, after map[string][]storedRow) {
	t.Helper()
	for table, rows := range before {
		if table == "intents" { // opening settles the delivery that was interrupted
			continue
		}
		for _, old := range rows {
			if !slices.ContainsFunc(after[table], func(row storedRow) bool {
				row = maps.Clone(row)
				maps.DeleteFunc(row, func(column string, _ any) bool { _, had := old[column]; return !had })
				return fmt.Sprint(row) == fmt.Sprint(old)
			}) {
				t.Errorf("%s has lost or changed the row %v", table, old)
			}
		}
	}
}

// readUsedHome finds what the rows hold through each door that reads.
func readUsedHome(t *testing.T, s shop, rows map[string][]storedRow) {
	t.Helper()
	s.Door = s.Stdio(rig.Client{})
	wantText(t, s.Call("status", nil).Text, "Take payments", "Which bank?", "A handoff of payments")
	s.Call("list_tasks", args{"query": "carte"}).Want("tasks.#.title", `["Receipt “à la carte”"]`)
	s.Call("get_task", args{"task": "pay"}).Want("acceptance.0", "A card is charged")
	wantText(t, s.Call("get_task", args{"task": "T1", "show": "diff"}).Text, "The cart counts.")
	wantText(t, s.Call("report", args{"since": "2020-01-01"}).Str("body"), "Cart", "Add the basket")

	s.Serve("--workers", "0")
	visitor := s.Visit(s.DashboardLink())
	for _, page := range []string{"/", "/dashboard/projects/acme/shop", "/dashboard/costs", "/dashboard/workers"} {
		visitor.Page(page)
	}
	for _, task := range rows["tasks"] {
		id, title := fmt.Sprint("T", task["id"]), task["title"].(string)
		s.Call("get_task", args{"task": id}).Want("title", title).Want("state", task["state"].(string))
		wantText(t, visitor.Page("/dashboard/tasks/"+id), title)
	}

	export := filepath.Join(s.Home, "acme.tar.gz")
	s.MustGaffer("export", "acme", export)
	exported := unpacked(t, export)
	for _, table := range []string{"tasks", "sprints", "signatures", "runs", "pulls", "scenarios", "time_entries"} {
		wantSame(t, "exported "+table, len(rows[table]), strings.Count(exported["records/"+table+".jsonl"], "\n"))
	}
	wantText(t, rig.New(t).MustGaffer("import", export), "acme/shop")
}

// workOnInUsedHome finishes the work that was under way, on the signatures and claims that the home came with.
func workOnInUsedHome(t *testing.T, s shop, rows map[string][]storedRow) {
	t.Helper()
	s.Door = s.CLI()
	interrupted := rows["intents"][0]["task_id"]
	claim := rows["claims"][slices.IndexFunc(rows["claims"], func(row storedRow) bool { return row["task_id"] == interrupted })]
	s.Call("deliver", args{"claim": claim["token"]}).Want("state", "completed")

	next := s.Call("enqueue_task", args{"title": "Header", "sprint": "current"}).Want("id", fmt.Sprint("T", len(rows["tasks"])+1))
	task := s.claim(args{"task": next.Str("id")})
	wantSame(t, "the interrupted delivery's file", "Thank you.\n", task.Read("footer.txt"))
	s.finish(task, "header.txt", "Welcome.\n").Want("state", "completed")
}
