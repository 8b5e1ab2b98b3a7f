package e2e

import (
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const backlogHead = "\n## Sprint Backlog\n\n| ID | Milestone | Task | Owner | Estimate | Dependencies | PR(s) | Status |\n|--|--|--|--|--|--|--|--|\n"

// The ids are on purpose those that gaffer gives to other tasks.
const (
	oldClosedSprint = "---\nsprint_number: 1\nstatus: closed   # or active\nstart_date: 2 March 2020\nend_date: 2020-03-13\ngoal: Browse\n---\n" + backlogHead +
		"| T1 | | Catalogue | Backend Dev | 2d | — | #1 | DONE |\n" +
		"| T2 | | Search | Frontend | 1d | T1 | | IN_PROGRESS |\n" +
		"| T3 | | Wish list | Dana | 1d | | | TODO |\n" +
		"\n## Retrospective\n\nToo much at once.\n"
	oldOpenSprint = "---\nsprint_number: 2\nstatus: Active\nstart_date: 2020-03-16\nend_date: 2020-03-27\nclosed_date:\ngoal: Phase 2: sell\n---\n" + backlogHead +
		"| T1 | M1 | **Cart** | backend-developer |  3d | T3; T2 | | To do |\n" +
		"| T2 | M1 | Search (carried over) | UI Designer | 1d | | | in progress |\n" +
		"| T3 | M1 | Prices | QA | 1d | | #4 | ✅ Done |\n" +
		"| T4 | | Tax | Tech Writer | 1d | the accountant | #5 | IN_REVIEW |\n" +
		"\n## Critical Path\n\nT2, then T1.\n"
	oldShop = "clients/acme/projects/shop/"
)

// studioToImport makes a checkout of the harness, with the project acme/shop and its repository beside it.
func studioToImport(w *rig.World) (old, repo rig.Folder) {
	repo = w.Repo("shop")
	old = w.Folder(filepath.Join(repo.Path, "..", "harness"))
	repo.Write("Makefile", "test:\n\ttest ! -e broken\n")
	repo.Commit("Add a check")
	for name, text := range map[string]string{
		"clients/_template/brief.md":      "# Brief: [name]\n",
		"clients/PORTS.md":                "3010\n",
		"clients/acme/README.md":          "# Client: Acme Ltd\n",
		"clients/acme/Brief.md":           "\uFEFF# Brief\r\n\r\n**Status:** Final\r\n**Signed off by:** the client\r\n",
		"clients/acme/design/logo.png":    "\x89PNG\x00\xff",
		oldShop + "specs/architecture.md": "One server.\n",
		oldShop + "sprints/sprint-001.md": oldClosedSprint,
		oldShop + "sprints/sprint-002.md": oldOpenSprint,
		"patterns/design/audit.md":        "# Audit\n",
	} {
		old.Write(name, text)
	}
	return old, repo
}

func contentsOf(t *testing.T, dir string) map[string]string {
	t.Helper()
	contents := map[string]string{}
	err := filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			var raw []byte
			raw, err = os.ReadFile(path)
			contents[strings.TrimPrefix(path, dir+"/")] = string(raw)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return contents
}

func TestImportedSprintGoesOnInGaffer(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	old, repo := studioToImport(w)
	before := contentsOf(t, old.Path)
	wantText(t, w.MustGaffer("import", old.Path),
		"acme/shop/sprint-001: 3 tasks, closed", "acme/shop/sprint-002: 4 tasks, open on the branch feat/sprint-002",
		"clients/_template: it is a template", "clients/PORTS.md: ", `depends on "the accountant"`, "T6 (T4) is blocked")

	home := w.Folder(w.GafferHome)
	s := shop{World: w, Door: w.Stdio(rig.Client{}), repo: repo, workspace: w.Folder(filepath.Join(w.GafferHome, oldShop))}
	sprintIs := func(want string) {
		t.Helper()
		if diff := cmp.Diff(want, s.workspace.Read("sprints/sprint-002.md")); diff != "" {
			t.Fatal(diff)
		}
	}
	s.Call("status", nil).Want("gates.0.status", "waiting").Want("gates.1.status", "waiting").Want("sprint.goal", "Phase 2: sell")
	file := strings.Replace(oldOpenSprint, "IN_REVIEW |\n", "IN_REVIEW |\n| T3 (new) |  | Wish list |  | 1d |  |  | TODO |\n", 1)
	sprintIs(file)
	for from, to := range map[string]string{
		"clients/acme/Brief.md": "clients/acme/brief.md", "clients/acme/design/logo.png": "clients/acme/design/logo.png",
		oldShop + "sprints/sprint-001.md": oldShop + "sprints/sprint-001.md", "patterns/design/audit.md": "patterns/design-audit.md",
	} {
		if home.Read(to) != before[from] {
			t.Errorf("%s is not %s as it was typed", to, from)
		}
	}
	s.Call("list_tasks", nil).Want("total", "6")
	s.Call("get_task", args{"task": "sprint-002/T1"}).Want("id", "T4").Want("role", "backend-developer").Want("depends_on", `["T2","T5"]`)
	if done := s.Call("get_task", args{"task": "T5"}).Want("state", "completed").Want("role", "qa-specialist"); done.Has("gates") {
		t.Errorf("an imported task has proof: %s", done.Text)
	}

	s.MustGaffer("approve", "acme/shop", "brief", "--yes")
	s.Call("run_gate", args{"gate": "architecture", "verdict": "approved"})
	s.Refused("claim_task", args{"task": "T2"}, "scope")
	s.Call("run_gate", args{"gate": "scope", "task": "T2", "verdict": "approved"})
	task := s.claim(args{"task": "T2"})
	task.Write("search", "search")
	s.Call("run_gate", args{"gate": "security", "task": task.id, "verdict": "approved"})
	s.finish(task, "search", "search")
	repo.Git("cat-file", "-e", "feat/sprint-002:search")
	s.Call("update_task", args{"task": "T4", "title": "Basket", "depends_on": []string{"sprint-002/T4"}})
	file = strings.NewReplacer("in progress", "DONE", "**Cart**", "Basket", "T3; T2", "T4").Replace(file)
	sprintIs(file)
	wantText(t, s.Call("report", nil).Want("verdict", "behind").Str("body"), "Prepared for Acme Ltd", "which hold no proof:\n\n- T5: Prices\n", "### T2: Search")

	wantText(t, w.MustGaffer("import", old.Path), "Nothing new was imported.")
	s.Call("list_tasks", nil).Want("total", "6")
	sprintIs(file)
	if diff := cmp.Diff(before, contentsOf(t, old.Path)); diff != "" {
		t.Errorf("the original changed: %s", diff)
	}

	s.Call("close_sprint", args{"retro": "Moved house."})
	wantText(t, s.workspace.Read("sprints/sprint-002.md"), "status: closed", "Moved house.")
	s.Call("plan_sprint", args{"goal": "The rest", "tasks": []args{}}).Want("sprint", "acme/shop/sprint-003")
	repo.Git("cat-file", "-e", "feat/sprint-003:search")
}

func TestImportTakesWhatWasPutRight(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	old, repo := studioToImport(w)
	repo.Git("branch", "feat/sprint-002")
	old.Write(oldShop+"sprints/sprint-001.md", strings.Replace(oldClosedSprint, "2020-03-13", "03/04/2020", 1))
	old.Write("clients/Orbit Labs/README.md", "**Project Type:** Hardware\n")
	old.Write("clients/Orbit Labs/brief.md", "A sensor.\n")
	old.Write("patterns/launch.md", "As we did for Orbit Labs.\n")
	wantText(t, w.MustGaffer("import", old.Path),
		"sprint-001.md: line 5: ", "open on the branch feat/sprint-002-2", "launch.md:1 names another client",
		"orbit-labs/orbit-labs: the project and its sprints wait for its repository, which is not at "+filepath.Join(repo.Path, "..", "Orbit Labs"))
	cli := w.CLI()
	cli.Refused("status", args{"project": "orbit-labs"}, "not known")

	old.Write(oldShop+"sprints/sprint-001.md", oldClosedSprint)
	w.Folder(w.GafferHome).Write("clients/acme/brief.md", "Edited in gaffer.\n")
	w.Repo("Orbit Labs")
	wantText(t, w.MustGaffer("import", old.Path),
		"acme/shop/sprint-001: 2 tasks, closed", "orbit-labs/orbit-labs: a hardware project", "Brief.md: gaffer has a different file")
	cli.Call("list_tasks", args{"project": "acme/shop"}).Want("total", "6")
	cli.Call("get_task", args{"task": "sprint-001/T3"}).Want("sprint", "acme/shop/sprint-002")
	cli.Call("read_document", args{"project": "acme/shop", "kind": "brief"}).Want("body", "Edited in gaffer.\n")
	cli.Call("read_document", args{"project": "orbit-labs", "kind": "brief"}).Want("body", "A sensor.\n")
}

func TestImportTakesOnlyTheSourceRootFromTheEnv(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	old, _ := studioToImport(w)
	repo := w.Repo("my code/shop")
	const madeUp = "not-a-real-token"
	old.Write(".env", "GITHUB_TOKEN="+madeUp+"\r\n# SOURCE_ROOT_BASE=/old\r\nSOURCE_ROOT_BASE=\"$HOME/src/my code\" # moved\r\n")
	old.Write("clients/acme/.env", "KEY="+madeUp)
	if err := os.Symlink(filepath.Join(old.Path, ".env"), filepath.Join(old.Path, "clients/acme/settings.md")); err != nil {
		t.Fatal(err)
	}
	out := w.MustGaffer("import", old.Path)
	wantText(t, out, "project on "+repo.Path, "clients/acme/.env: it is hidden", "clients/acme/settings.md: it is a link")
	for name, text := range contentsOf(t, w.GafferHome) {
		if strings.Contains(text+out, madeUp) {
			t.Errorf("the token is in %s or the output", name)
		}
	}
	if other := w.Gaffer("import", repo.Path); other.Code != 1 || !strings.Contains(other.Stderr, "nothing that gaffer can import") {
		t.Errorf("importing some other folder: %s", other)
	}
}

func TestImportOfUntidySprints(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	old, _ := studioToImport(w)
	old.Write(oldShop+"sprints/sprint-002.md", "---\nstatus: active\n---\n"+backlogHead+"| A | | Left behind | | | | | TODO |\n")
	untidy := strings.ReplaceAll("\uFEFF---\nStatus: Complete\n---\n"+backlogHead+
		"| B | | Hen | | | C | | TODO |\n| C | | Egg | | | B + A | | TODO |\n\n| B | | Twin | | | | | Parked |\n| | | | | | | | TODO |\n", "\n", "\r\n")
	old.Write(oldShop+"sprints/Sprint 3.MD", untidy)
	wantText(t, w.MustGaffer("import", old.Path), "sprint-002.md: it was still active", "form a cycle", "has no id of its own", `its status was "Parked"`)

	cli, sprints := w.CLI(), w.Folder(filepath.Join(w.GafferHome, oldShop, "sprints"))
	cli.Call("status", nil).Want("sprint.open", "false").Want("counts.pending", "5").Want("counts.blocked", "1")
	if diff := cmp.Diff(untidy, sprints.Read("sprint-003.md")); diff != "" {
		t.Error(diff)
	}
	wantText(t, w.MustGaffer("merge", "acme/shop/sprint-001"), "already")
	w.MustGaffer("approve", "acme/shop", "brief", "--yes")
	cli.Call("plan_sprint", args{"goal": "Tidy up", "tasks": []args{}})
	wantText(t, sprints.Read("sprint-004.md"), "Search", "Wish list", "Left behind", "Hen", "Egg", "Twin")
}
