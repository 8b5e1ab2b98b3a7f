package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const autopilotQueueFile = `{
  "pending": [
    {"id": "b", "issueId": "eng-2", "title": "Style the cart", "description": "In blue", "tags": ["@ui"], "priority": "high", "status": "pending"},
    {"id": "c", "issueId": "ENG-3", "title": "Ripen", "description": "", "tags": [], "priority": "banana"},
    {"id": "d", "issueId": "ENG-1", "title": "Fix the login, again", "priority": "normal"},
    {"id": "e", "issueId": "ENG-4", "title": "Odd", "tags": "@debug"}
  ],
  "active": [["a", {"id": "a", "issueId": "ENG-1", "title": "Fix the login", "priority": "critical", "status": "active"}]],
  "completed": [{"id": "f", "issueId": "ENG-5", "title": "Done at the second try"}],
  "failed": [
    {"id": "g", "issueId": "ENG-5", "title": "Done at the second try", "error": "503"},
    {"id": "h", "issueId": "ENG-6", "title": "Migrate", "priority": "low", "attempt": 3, "error": "Request timeout"}
  ],
  "lastUpdated": "2026-01-20T09:30:00.000Z"
}`

func TestImportTakesAutopilotsQueueAndStartsNothing(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Onboard(s.Door, "zed/blog", s.Repo("blog"), "true")
	s.Folder(s.Home).Write("autopilot/data/queue.json", "\ufeff"+strings.ReplaceAll(autopilotQueueFile, "\n", "\r\n"))
	s.Folder(s.Home).Write("agent", "#!/bin/sh\ntest \"$1\" = --version && echo '2.1.328 (Claude Code)'\n")
	api := newAPIClient(t, s.With("GAFFER_CLAUDE_BIN="+filepath.Join(s.Home, "agent")).Serve())

	wantExit(t, s.Gaffer("import", "autopilot"), 1, "give --project as one of: acme/shop, zed/blog")
	wantExit(t, s.Gaffer("import", "autopilot", "--project", "shop"), 0,
		"3 pending tasks", "1 failed task", "left out 1 completed task", `"banana" is taken as normal`, "pending task 4: tags cannot be a JSON string", "--unattended")
	wantExit(t, s.Gaffer("import", "autopilot/data/queue.json", "--project", "shop"), 0, "Nothing new")
	api.want(200, "GET /tasks/T1", "", `"title":"Fix the login"`, `"priority":"critical"`)
	api.want(200, "GET /tasks/T2", "", `"issueId":"eng-2"`, `"tags":["@ui"]`, `"description":"In blue"`)
	api.want(200, "GET /tasks?status=failed", "", "ENG-6", "Request timeout")
	if logs := s.MustGaffer("logs"); strings.Contains(logs, "claimed") {
		t.Fatalf("a worker took an imported task:\n%s", logs)
	}

	wantExit(t, s.Gaffer("import", "autopilot/data", "--project", "shop", "--unattended"), 0, "3 tasks given to the workers")
	api.await("GET /tasks/T1", "task.startedAt", "Z")
}

func TestImportedFireteamGoalResumesFromItsBranch(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	model := fake.NewModel(t)
	w := withModel(rig.New(t), model)
	repo := w.Repo("Bob's adder")
	repo.Git("switch", "-c", "fireteam-20251105-120000")
	repo.Write("add.sh", "echo $(($1 + $2))\n")
	repo.Commit("Cycle 3: 80% complete")
	repo.Git("switch", "main")
	state := func(branch string) {
		w.Folder(w.Home).Write("fireteam/state/current.json", fmt.Sprintf(`{"project_dir": %q, "goal": "Add two numbers\r\nin sh ", "status": "executing",
			"cycle_number": 4, "completion_percentage": 100, "validation_checks": 2, "git_branch": %q, "last_review": null, "completed": false}`, repo.Path, branch))
	}
	state("fireteam-gone")
	wantExit(t, w.Gaffer("import", "fireteam"), 1, `has no branch "fireteam-gone"`)
	state("fireteam-20251105-120000")
	wantExit(t, w.Gaffer("import", "fireteam"), 0, "goal-001", "cut from fireteam-20251105-120000")
	again := w.Gaffer("import", "fireteam/state/current.json")
	wantExit(t, again, 0, "Nothing new")
	wantExit(t, w.Gaffer("doctor"), 1, "todo  gaffer-goals/bob-s-adder brief")

	w.Folder(w.GafferHome).Write("config.toml", "[unattended]\ngoal_reviews = 1\n")
	model.On(goalPlanner, answerWith(args{"checks": []string{`test "$(sh add.sh 2 3)" = 5`}, "architecture": "# One script", "tasks": []args{}}))
	model.On(goalReviewer, answerWith(args{"score": 97, "findings": "none"}))
	_, next, _ := strings.Cut(again.Stdout, "Next: ")
	wantExit(t, w.Run(w.Command("bash", "-c", next)), 0, "goal-001", "The goal is met")
}

func TestImportKeepsTheLinearIdsOfEitherSchema(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write(".linear_project.json", `{"initialized": true, "team_key": "ENG", "project_slug": "shop-1a2b", "meta_issue_id": "ENG-42", "total_issues": "5"}`)
	wantExit(t, s.Gaffer("import", s.repo.Path), 0, "acme/shop: its Linear ids", "gaffer run --project-dir")
	wantExit(t, s.Gaffer("import", s.repo.Path), 0, "Nothing new")
	s.repo.Write(".linear_project.json", `{"initialized": true, "team_key": "OPS"}`)
	wantExit(t, s.Gaffer("import", s.repo.Path), 0, "has other ids")
	if got, want := s.workspace.Read("linear-project.json"), `{"team_key":"ENG","project_slug":"shop-1a2b","meta_issue_id":"ENG-42"}`; strings.Join(strings.Fields(got), "") != want {
		t.Errorf("kept %s", got)
	}

	timer := s.Repo("timer")
	timer.Write(".linear_project.json", `{"initialized": true, "team_id": "t-1", "project_id": "p-1", "project_name": "Timer", "notes": null}`)
	wantExit(t, s.Gaffer("import", filepath.Join(timer.Path, ".linear_project.json")), 0, "gaffer-goals/timer: a project")
	if got := s.Folder(s.GafferHome).Read("clients/gaffer-goals/projects/timer/linear-project.json"); !strings.Contains(got, `"project_id": "p-1"`) {
		t.Errorf("kept %s", got)
	}
}

func TestImportRefusesAnOddStateFileWhole(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	home := s.Folder(s.Home)
	home.Git("init")
	for text, complaint := range map[string]string{
		"": "cut short",
		autopilotQueueFile[:len(autopilotQueueFile)/2]: "cut short",
		"{\"pending\": [\"\xff\"]}":                    "save it as UTF-8",
		`[]`:                                           "where an object belongs",
		`null`:                                         "nothing that gaffer can import",
		`{"name": "shop"}`:                             "nothing that gaffer can import",
		`{"pending": {}}`:                              "pending cannot be a JSON object",
		`{"project_dir": "/nowhere", "goal": " "}`:   "the goal is empty",
		`{"project_dir": "/nowhere", "goal": "Add"}`: "give --project",
		`{"initialized": false}`:                     "names no Linear team or project",
		`{"initialized": true, "team_key": "ENG"}`:   "holds your home",
	} {
		home.Write("saved.json", text)
		wantExit(t, s.Gaffer("import", "saved.json"), 1, complaint)
	}
	home.Write("both/queue.json", autopilotQueueFile)
	home.Write("both/state/current.json", "{}")
	wantExit(t, s.Gaffer("import", "both"), 1, "give the one to import")
	s.Call("list_tasks", nil).Want("project", "acme/shop").Want("total", "0")
}
