package importer

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// fuzzImport wants a refusal to file nothing, a second import to file nothing more, no task to wait
// for itself, and each entry of the log to be one line.
func fuzzImport(f *testing.F, name string, seeds ...string) {
	home, ctx := f.TempDir(), f.Context()
	f.Setenv("HOME", home)
	f.Setenv("SOURCE_ROOT_BASE", home)
	f.Setenv("XDG_CONFIG_HOME", home)
	s, err := studio.Open(ctx, config.Home(filepath.Join(home, ".gaffer")))
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { s.Close() })
	path, rounds := filepath.Join(home, name), 0
	if err := cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), s.DB.AddClient(ctx, "acme", "Acme", 0)); err != nil {
		f.Fatal(err)
	}
	fuzz.Text(f, fuzz.Corpus{Seeds: seeds, Rounds: 60, Words: []string{
		"\n", " ", ",", ";", `"`, `""`, `\n`, `\u0000`, "\u00a0", "é", "-", "#", ".", "0", "1", "2", "A-1", "a-2", "null", "[]", "{}", "done", "cancelled", strings.Repeat("x", 301),
	}}, func(text string) error {
		rounds++
		project, err := s.DB.AddProject(ctx, state.AddProjectParams{Client: "acme", Name: fmt.Sprint("p", rounds), Repo: fmt.Sprint(home, rounds)})
		if err == nil {
			err = os.WriteFile(path, []byte(text), 0o600)
		}
		if err != nil {
			return err
		}
		source, _, _ := strings.Cut(name, "/")
		take := func() (*Log, error) {
			return Import(ctx, queue.Queue{Ship: ship.Ship{Studio: s}}, filepath.Join(home, source), Options{Project: project.String()})
		}
		log, refusal := take()
		var tasks []state.Task
		for priority := state.Critical; priority <= state.Low; priority++ {
			pending, err := s.DB.PendingTasks(ctx, project.ID, priority, 0)
			if err != nil {
				return err
			}
			tasks = append(tasks, pending...)
		}
		switch {
		case refusal != nil && (len(tasks) > 0 || strings.Contains(refusal.Error(), "constraint failed")):
			return fmt.Errorf("it filed %d tasks, and said: %w", len(tasks), refusal)
		case refusal != nil:
			return nil //nolint:nilerr // it was refused whole
		case strings.ContainsAny(strings.Join(slices.Concat(log.Done, log.Notes, log.Skipped), ""), "\r\n"):
			return fmt.Errorf("the log is %q", log)
		}
		if again, err := take(); err != nil || len(again.Done) > 0 {
			return fmt.Errorf("a second import gave %q: %w", again, err)
		}
		cleared := map[state.TaskID]bool{}
		for _, task := range slices.Repeat(tasks, len(tasks)) {
			needs, err := s.DB.NeedIDs(ctx, task.ID)
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(tasks, func(other state.Task) bool { return slices.Contains(needs, other.ID) && !cleared[other.ID] }) {
				cleared[task.ID] = true
			}
		}
		if len(cleared) < len(tasks) {
			return fmt.Errorf("%d tasks wait on a cycle", len(tasks)-len(cleared))
		}
		return nil
	})
}

func FuzzSpreadsheet(f *testing.F) {
	fuzzImport(f, "backlog.csv",
		"Key,Summary,Status,Depends on,Parent,Labels\nA-1,Cart,open,A-2,,ui\nA-2,Pay,done,,A-1,\nA-3,Ship,open,\"A-1, Pay\",,\n",
		"#;Task;Priority;Blocked by;Acceptance\n1;Cart;P1;2;\"- a\n- b\"\n2;Pay;soon;1 3;\n3;Pay;;;\n")
}

func FuzzTaskMaster(f *testing.F) {
	fuzzImport(f, "tasks.json",
		`{"master":{"tasks":[{"id":1,"title":"Cart","dependencies":[2],"testStrategy":"Try it"},`+"\n"+
			`{"id":"2","title":"Pay","status":"pending","subtasks":[{"id":1,"title":"Card","dependencies":[2,1]},{"id":2,"title":"Cash","dependencies":["2.1"]}]}]}}`)
}

func FuzzBeads(f *testing.F) {
	fuzzImport(f, "issues.jsonl",
		`{"id":"a-1","title":"Cart","status":"open","priority":1,"issue_type":"epic","labels":["ui"],"dependencies":[{"depends_on_id":"a-2","type":"blocks"}]}`+"\n"+
			`{"id":"a-2","title":"Pay","acceptance_criteria":"- a","issue_type":"task","dependencies":[{"depends_on_id":"a-1","type":"parent-child"}]}`+"\n")
}

func FuzzAutopilotQueue(f *testing.F) {
	fuzzImport(f, "queue.json",
		`{"pending":[{"issueId":"A-1","title":"Cart","tags":["ui"],"priority":"high"}],"active":[["A-2",{"issueId":"A-2","title":"Pay"}]],`+"\n"+
			`"failed":[{"issueId":"A-3","title":"Ship","error":"no"}],"completed":[{"issueId":"A-4"}]}`)
}

func FuzzBacklogMD(f *testing.F) {
	fuzzImport(f, "backlog/tasks/task-1 - Cart.md",
		"---\nid: task-01\ntitle: Cart\nstatus: To Do\nparent_task_id: 2\nlabels: [ui]\ndependencies:\n  - 1\n---\n## Description\n\nText\n\n## Acceptance Criteria\n- [ ] #1 One\n")
}

func TestALineBreakInAnIDStaysOutOfTheLog(t *testing.T) {
	var log Log
	if log.skip("task 1\r\n2", "it has no title"); log.Skipped[0] != "task 1; 2: it has no title" {
		t.Errorf("got %q", log.Skipped)
	}
}
