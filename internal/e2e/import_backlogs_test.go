package e2e

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

// importBacklog imports the files twice, and returns what it said and a line for each task: title, state, priority, criteria, tags and needs.
func importBacklog(t *testing.T, path string, files map[string]string) (s shop, said string, tasks []string) {
	t.Helper()
	s = openShop(t)
	source := s.Folder(t.TempDir())
	for name, text := range files {
		source.Write(name, text)
	}
	said = s.MustGaffer("import", filepath.Join(source.Path, path))
	rows := everyRow(t, s.World)
	wantText(t, s.MustGaffer("import", filepath.Join(source.Path, path)), "Nothing new was imported")
	wantSame(t, "rows after a repeat", rows, everyRow(t, s.World))
	for _, task := range rows["tasks"] {
		var criteria, tags, needs []string
		orFatal(t, json.Unmarshal([]byte(task["acceptance"].(string)), &criteria), json.Unmarshal([]byte(task["tags"].(string)), &tags))
		for _, d := range rows["dependencies"] {
			if d["task_id"] == task["id"] {
				needs = append(needs, fmt.Sprint("T", d["needs_id"]))
			}
		}
		tasks = append(tasks, fmt.Sprintf("%s|%s|%d|%s|%s|%s", task["title"], task["state"], task["priority"],
			strings.Join(criteria, ";"), strings.Join(tags, ";"), strings.Join(needs, ";")))
	}
	return s, said, tasks
}

func TestImportTaskMaster(t *testing.T) {
	t.Parallel()
	const list = `[
		{"id": 1, "title": "Set up", "status": "done", "priority": "high", "subtasks": [{"id": 1, "title": "Init", "status": "pending"}]},
		{"id": "2", "title": "Cart", "details": "Use a map", "testStrategy": "Add an item", "status": "in-progress", "priority": "medium", "dependencies": [1],
		 "subtasks": [{"id": 1, "title": "Model", "dependencies": null}, {"id": 2, "title": "View", "dependencies": [1, "1.1"]}]},
		{"id": 3, "title": "Later", "status": "deferred", "priority": "low", "dependencies": [99]}, {"id": 4, "title": 5}]`
	s, said, tasks := importBacklog(t, ".", map[string]string{".taskmaster/tasks/tasks.json": `{"master": {"tasks": ` + list + `, "metadata": {}},
		"next": {"tasks": [{"id": 1, "title": "Hen", "dependencies": [2]}, {"id": 2, "title": "Egg", "dependencies": [1]}]}}`})
	wantSame(t, "tasks", []string{
		"Set up|completed|1|||T2", "Init|completed|1|||", "Cart|pending|2|Add an item||T1;T4;T5", "Model|pending|2|||T1", "View|pending|2|||T1;T2;T4",
		"Later|blocked|3|||", "Hen|pending|2||next|T8", "Egg|pending|2||next|",
	}, tasks)
	wantText(t, said, `depends on "TM-99"`, "closes a cycle", "Title cannot be a JSON number", `status is "deferred"`)
	wantField(t, s.Call("get_task", args{"task": "tm-2"}), "description", "Use a map")
	wantSame(t, "ready", []string{"T4", "T8"}, s.Call("list_tasks", args{"ready": true}).Strs("tasks.#.id"))
	if report := s.Call("report", args{}).Str("body"); strings.Contains(report, "Set up") {
		t.Fatalf("the report claims work that nothing proves:\n%s", report)
	}

	s.Folder(s.Home).Write("old/tasks/tasks.json", `{"meta": {"projectName": "Shop"}, "tasks": `+list+`}`)
	wantText(t, s.MustGaffer("import", "old"), "Task Master's tasks", "Nothing new was imported")
}

func TestImportBacklogMD(t *testing.T) {
	t.Parallel()
	s, said, tasks := importBacklog(t, ".", map[string]string{
		"backlog/tasks/readme.md":              "# Tasks\n",
		"backlog/completed/back-01 - Start.md": "---\nid: BACK-01\ntitle: Start\nstatus: Done\nassignee: @sam\nlabels: [a, \"b\"]\ndependencies: []\n---\n",
		"backlog/tasks/back-02 - Cart.md": strings.ReplaceAll("---\nid: BACK-02\ntitle: >-\n  Cart: the\n  basics\nstatus: To Do\npriority: high\n"+
			"labels:\n  - core\ndependencies:\n- task-1\n---\n\n## Description\n\n<!-- SECTION:DESCRIPTION:BEGIN -->\nHold things.\n<!-- SECTION:DESCRIPTION:END -->\n\n"+
			"## Acceptance Criteria\n<!-- AC:BEGIN -->\n- [x] #1 Adds\n- [ ] #2 Removes\n<!-- AC:END -->\n\n## Implementation Plan\n\n- Use a map\n", "\n", "\r\n"),
		"backlog/tasks/back-02.1 - View.md":     "---\nid: BACK-02.1\ntitle: View\nstatus: In Progress\nparent_task_id: back-2\n---\n",
		"backlog/tasks/back-02.2 - Then.md":     "---\nid: BACK-02.2\ntitle: Then\nparent_task_id: BACK-02\ndependencies: [2]\n---\n",
		"backlog/tasks/back-03 - Broken.md":     "no front matter\n",
		"backlog/drafts/draft-1 - Idea.md":      "---\nid: DRAFT-1\ntitle: Idea\nstatus: To Do\n---\n",
		"backlog/archive/tasks/back-9 - Old.md": "---\nid: BACK-9\ntitle: Old\n---\n",
	})
	wantSame(t, "tasks", []string{
		"Start|completed|2||a;b|", "Cart: the basics|pending|1|Adds;Removes|core|T1;T3", "View|pending|2|||T1", "Then|pending|2|||T2", "Idea|blocked|2|||",
	}, tasks)
	wantText(t, said, "1 archived task", "Broken.md: it has no front matter")
	wantField(t, s.Call("get_task", args{"task": "T2"}), "description", "Hold things.", "Use a map")
}

func TestImportBeads(t *testing.T) {
	t.Parallel()
	s, said, tasks := importBacklog(t, ".", map[string]string{".beads/issues.jsonl": `{"id":"bd-a1","title":"Epic","status":"open","priority":1,"issue_type":"epic"}
{"id":"bd-a1.1","title":"Part","priority":0,"issue_type":"task","acceptance_criteria":"- One\n- Two","labels":["api"],"dependencies":[` +
		`{"depends_on_id":"bd-a1","type":"parent-child"},{"depends_on_id":"bd-c3","type":"blocks"},{"depends_on_id":"bd-d4","type":"related"}]}

{"id":"bd-c3","title":"Closed","status":"closed","priority":4,"issue_type":"bug"}
{"id":"bd-d4","title":"Stuck","status":"blocked","priority":2}
{"id":"bd-e5","title":"Deleted","status":"tombstone","priority":2}
`})
	wantSame(t, "tasks", []string{"Epic|pending|1||epic|T2", "Part|pending|0|One;Two|api|T3", "Closed|completed|3||bug|", "Stuck|blocked|2|||"}, tasks)
	wantText(t, said, "left out 1 line")
	s.Folder(s.Home).Write("issues.jsonl", `{"id":"bd-f6","title":"New"}`+"\n<<<<<<< HEAD\n")
	wantExit(t, s.Gaffer("import", "issues.jsonl"), 1, "line 2 is damaged")
	s.Call("list_tasks", args{}).Want("total", "4")
}

func TestImportASpreadsheet(t *testing.T) {
	t.Parallel()
	s, said, tasks := importBacklog(t, "Backlog.CSV", map[string]string{"Backlog.CSV": "\ufeffShop backlog;;;;;;;\r\n;;;;;;;\r\n" +
		"#;Summary;Priority;Status;Acceptance Criteria;Blocked by;Labels;Labels;Owner\r\n" +
		"1;Café;Highest;Closed;;;;\r\n2;\"Pay; fast\";P1;To Do;\"1. Cards\n2. Cash\";#1;api;web;Sam\r\n3;Ship;7;;;1 2;;\r\n4;Track;Low;QA;;Ship;;\r\n",
	})
	wantSame(t, "tasks", []string{
		"Café|completed|0|||", "Pay; fast|pending|1|Cards;Cash|api;web|T1", "Ship|pending|2|||T1;T2", "Track|blocked|3|||T3",
	}, tasks)
	wantText(t, said, "not read: Owner", `line 7: its priority "7"`)

	// Another sheet counts its rows from 1 again.
	home := s.Folder(s.Home)
	home.Write("more.csv", "ID,Title\n1,Refunds\n2,Ship\n")
	wantText(t, s.MustGaffer("import", "more.csv"), "1 pending task")
	home.Write("ragged.csv", "Title,Status\nPay, then ship,Done\n")
	wantExit(t, s.Gaffer("import", "ragged.csv"), 1, "line 2", "more cells")
	home.Write("headless.csv", "a,b\n")
	wantExit(t, s.Gaffer("import", "headless.csv"), 1, "no header row")
}
