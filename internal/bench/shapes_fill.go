package main

import (
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// A shape is a way for a home to be large.
type shape struct {
	name string
	fill func(h *home)
	// check is the project's one check, and files how many a change has.
	check string
	files int
}

func shapes() []shape {
	return []shape{
		{name: "a chain of 10000 tasks", fill: fillChain},
		{name: "a task that needs 200, and that 10000 need", fill: fillFans},
		{name: "1000 blocked and 1000 waiting tasks ahead", fill: fillBlocked},
		{name: "100000 ready tasks", fill: func(h *home) { h.copyModel(100_000) }},
		{name: "200 clients", fill: fillClients},
		{name: "a million events, in a year", fill: fillEvents},
		{name: "a task with 10000 notes", fill: fillNotes},
		{name: "200 sprints, the last of 499 tasks", fill: fillSprints},
		{name: "50 deliveries that await a merge", fill: fillDeliveries},
		{name: "diffs of 20000 lines, logs of 7 MB", fill: func(*home) {}, check: "seq 1000000", files: 200},
	}
}

// awaitNeeds stores why each task with one dependency waits.
const awaitNeeds = `UPDATE tasks SET waits = 'it depends on T' || needs_id || ', which is not delivered' FROM dependencies WHERE task_id = id AND id > 3`

// fillChain starts the chain at the subject, and puts the needy task half way along.
func fillChain(h *home) {
	const length = 10_000
	h.copyModel(length)
	h.exec(length, `INSERT INTO dependencies SELECT i + 3, iif(i = 1, 1, i + 2) FROM n;`+awaitNeeds)
	h.needy, h.needed = fmt.Sprint("T", length/2), fmt.Sprint("T", length/2-1)
}

// fillFans has the subject depend on tasks that came completed from an import.
func fillFans(h *home) {
	const in, out = 200, 10_000
	h.copyModel(in + out)
	h.exec(in+out, fmt.Sprintf(`UPDATE tasks SET state = 'completed' WHERE id BETWEEN 4 AND %[1]d + 3;
		INSERT INTO dependencies SELECT iif(i <= %[1]d, 1, i + 3), iif(i <= %[1]d, i + 3, 1) FROM n;`, in)+awaitNeeds)
}

func fillBlocked(h *home) {
	const blocked = 1_000
	h.copyModel(2 * blocked)
	h.exec(blocked, fmt.Sprintf(`UPDATE tasks SET priority = 0 WHERE id > 3;
		INSERT INTO dependencies SELECT i + 3 + %d, i + 3 FROM n;`, blocked)+awaitNeeds)
	for i := range blocked {
		h.stdio.Call("update_task", rig.Args{"task": fmt.Sprint("T", i+4), "action": "block", "note": "The client has not answered."}).Want("state", "blocked")
	}
}

func fillClients(h *home) {
	for i := range 198 {
		name := fmt.Sprintf("client%d/site", i)
		h.world.Onboard(h.stdio, name, h.world.Repo(fmt.Sprint("site", i)), "true")
		h.stdio.Call("enqueue_task", rig.Args{"project": name, "title": title(i)})
	}
}

// fillEvents gives each of a thousand tasks a thousand lines of what agents did, and ten runs.
func fillEvents(h *home) {
	h.copyModel(1_000)
	h.exec(1_000_000, `
		CREATE TEMP TABLE began AS SELECT unixepoch('now', '-1 year') * 1000 AS at;
		INSERT INTO events (project_id, task_id, actor, kind, detail, tree, created_at)
		SELECT 1, 4 + (i - 1) / 1000, 'engineer (run ' || (1 + (i - 1) / 100) || ')', iif(i % 2, 'ran', 'said'), 'go test ./page/' || i, '', at + i * 31500 FROM began, n;
		INSERT INTO runs (project_id, sprint_id, task_id, phase, role, model, runner, allowance, dollars, estimated, ending, started_at, ended_at)
		SELECT 1, 0, 4 + i / 1000, 'execute', 'engineer', 'sonnet', '', 5, 0.25, FALSE, 'finished', at + i * 31500, at + (i + 99) * 31500 FROM began, n WHERE i % 100 = 1`)
}

func fillNotes(h *home) {
	h.stdio.Call("update_task", rig.Args{"task": subject, "note": "The client wants the heading shorter, and the picture on the left."})
	h.exec(9_999, `CREATE TEMP TABLE note AS SELECT * FROM events WHERE kind = 'note';
		INSERT INTO events (project_id, task_id, actor, kind, detail, tree, created_at) SELECT project_id, task_id, actor, kind, detail, tree, created_at FROM n, note`)
}

// fillSprints leaves the last one's tasks undone, so that each later sprint takes them over.
func fillSprints(h *home) {
	for range 199 {
		h.plan(h.stdio, 1)
		h.stdio.Call("update_task", rig.Args{"task": h.task, "action": "cancel"})
		h.closeSprint(h.stdio)
	}
	h.plan(h.stdio, 499)
	h.closeSprint(h.stdio)
}

func fillDeliveries(h *home) {
	for n := range 50 {
		j := job{world: h.world, door: h.stdio, task: h.file("normal").Str("id")}
		for _, step := range []func(int){j.claim, j.commit, j.review, j.deliver} {
			step(n)
		}
	}
}
