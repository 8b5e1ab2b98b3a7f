package e2e

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// everythingKept is the audit trail, the tasks, the branches and the workspace's files.
func (s shop) everythingKept() map[string]string {
	kept := map[string]string{
		"status": s.MustGaffer("status", "--json", "--since", "1d"),
		"tasks":  s.Call("list_tasks", nil).Text,
		"refs":   s.repo.Git("for-each-ref"),
		"source": fmt.Sprint(succeeded(filepath.Glob(s.SourceRoot + "/*/*"))),
	}
	_ = filepath.WalkDir(filepath.Join(s.GafferHome, "clients"), func(path string, _ fs.DirEntry, _ error) error {
		text, _ := os.ReadFile(path) // a folder has none
		kept[path] = string(text)
		return nil
	})
	return kept
}

func TestBadInputIsExplainedAndChangesNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	dead := s.claim(args{"title": "Cart"})
	dead.Write("cart", "")
	s.Call("update_task", args{"task": dead.id, "claim": dead.claim, "action": "release"})
	s.repo.Write("docs/index.md", "")
	plan := func(tasks ...args) args { return args{"goal": "Hats", "tasks": append([]args{}, tasks...)} }
	step := func(key string, needs ...string) args { return args{"key": key, "title": key, "depends_on": needs} }

	before := s.everythingKept()
	for _, c := range []struct {
		tool    string
		request args
		says    string
	}{
		{"enqueue_task", args{"project": "acme/blog", "title": "A"}, `"acme/blog" is not known|acme/shop`},
		{"read_document", args{"project": "acme/blog", "path": "roles"}, `"acme/blog" is not known`},
		{"get_task", args{"task": "T99"}, `"T99" is not known|list_tasks`},
		{"get_task", args{"task": "T1", "show": "all"}, "diff, log"},
		{"get_task", args{"task": "T1", "show": "text", "offset": 9999}, "offset 9999|leave it out"},
		{"run_gate", args{"gate": "vibes"}, `"vibes" is not known|brief, architecture`},
		{"run_gate", args{"gate": "architecture", "verdict": "waived"}, "approved, conditions, blocked"},
		{"enqueue_task", args{"title": "A", "priority": "asap"}, `"asap" is not known|critical, high, normal, low`},
		{"enqueue_task", args{"title": "A", "role": "wizard"}, "wizard|backend-developer"},
		{"enqueue_task", args{"title": " \n"}, "title is empty"},
		{"enqueue_task", args{"title": "A\x00"}, "NUL"},
		{"enqueue_task", args{"title": "A", "depends_on": []string{"T99"}}, "T99|list_tasks"},
		{"enqueue_task", args{"title": "A", "sprint": "current"}, "no sprint|plan_sprint"},
		{"enqueue_task", args{"title": "A", "acceptance": "It works"}, "acceptance must be a JSON array"},
		{"enqueue_task", args{"name": "A"}, `no argument "name"|title`},
		{"list_tasks", args{"state": "done"}, "completed"},
		{"list_tasks", args{"cursor": "2"}, "cursor|leave it out"},
		{"list_tasks", args{"limit": -1}, "1 to 200"},
		{"update_task", args{"task": "T1", "action": "complete"}, `"complete" is not known|release`},
		{"update_task", args{"task": "T1", "priority": "high", "note": "Kept?", "action": "sync"}, "it is pending"},
		{"claim_task", args{"task": "T1", "title": "A"}, "only one"},
		{"plan_sprint", plan(step("a", "b"), step("b", "c"), step("c", "A")), "a -> b -> c -> a"},
		{"plan_sprint", plan(step("a"), step("A")), "task 2 of the plan|key of its own"},
		{"plan_sprint", plan(step("a"), step("b", "z")), `"z"`},
		{"plan_sprint", plan(), "no tasks"},
		{"plan_sprint", args{"goal": "Hats", "tasks": []args{step("a")}, "dates": args{"end": "01/02/2031"}}, "dates.end|01/02/2031"},
		{"plan_sprint", args{"goal": "Hats", "tasks": []args{step("a")}, "dates": args{"end": "2020-01-31"}}, "2020-01-31 is before"},
		{"onboard_client", args{"client": "../../evil"}, "out of the workspace|plain name"},
		{"onboard_client", args{"client": "acme", "project": "../shop"}, "out of the workspace"},
		{"onboard_client", args{"client": "???"}, "no letter or digit"},
		{"onboard_client", args{"client": "globex", "repo": s.Home}, "not a git repository|git init"},
		{"onboard_client", args{"client": "globex", "repo": s.repo.Path + "/docs"}, "a folder in the repository at " + s.repo.Path},
		{"onboard_client", args{"client": "globex", "repo": s.Home + "/nowhere"}, "nowhere|not a folder"},
		{"onboard_client", args{"client": "globex", "kind": "firmware"}, "software, hardware, hybrid"},
		{"onboard_client", args{"client": "globex", "checks": []string{" "}}, "could never fail"},
		{"commit", args{"claim": dead.claim, "message": "Add the cart"}, "is dead|released|claim_task"},
		{"deliver", args{"claim": dead.claim}, "is dead"},
		{"update_task", args{"task": "T1", "claim": dead.claim, "note": "Still here"}, "is dead"},
		{"deliver", args{"claim": "T1"}, "not known|status"},
		{"write_document", args{"kind": "config", "body": "kind = 'software'\npublic = maybe\n"}, "gaffer.toml line 2"},
		{"write_document", args{"kind": "poem", "body": "Roses"}, "poem|adr, architecture"},
		{"write_document", args{"kind": "adr", "body": "Why"}, "needs a title"},
		{"read_document", args{"path": "gaffer.toml/more"}, "has no document|lists what there is"},
	} {
		s.Refused(c.tool, c.request, strings.Split(c.says, "|")...)
	}
	if diff := cmp.Diff(before, s.everythingKept()); diff != "" {
		t.Errorf("a refusal changed something:\n%s", diff)
	}
}

func TestABrokenSettingsFileCannotBeSignedAndStopsNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.workspace.Write("gaffer.toml", "public = false\n\n[[checks]]\nrun = make test\n")
	wantExit(t, s.Gaffer("approve", "acme/shop", "brief", "--yes"), 1, "gaffer.toml line 4", "quotes")
	s.Refused("run_gate", args{"gate": "brief"}, "gaffer.toml line 4")
	s.finish(s.claim(args{"title": "Cart"}), "cart", "").Want("state", "in_review")
}
