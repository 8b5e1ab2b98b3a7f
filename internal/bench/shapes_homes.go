package main

import (
	"cmp"
	"context"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// Every home starts with these tasks.
const (
	// subject is the first ready task, which goes from claim to merge again and again.
	subject = "T1"
	// model is the task that seeding copies.
	model = "T2"
)

// A home is a studio with every door open.
type home struct {
	*bench
	shape
	outside *outside
	world   *rig.World
	doors   map[string]rig.Door
	stdio   *rig.Session
	server  *rig.Server
	visitor rig.Visitor
	repo    rig.Folder
	// theirs is the repository of another client.
	theirs string
	// needy is made to depend on needed.
	needy, needed string

	// serial differs for each operation. The rest is what one leaves for a later one.
	serial                int
	task, token, document string
	worktree              rig.Folder
	side                  side
}

func (b *bench) newHome(s shape, outside *outside) *home {
	w := rig.New(b).With(outside.env...).With(fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	b.Cleanup(func() { w.Gaffer("stop") })
	w.Folder(w.GafferHome).Write("config.toml", "[unattended]\nqueue_limit = 1000000\n")
	h := &home{bench: b, shape: s, outside: outside, world: w, repo: w.Repo("shop"), stdio: w.Stdio(rig.Client{}), needed: model}
	w.Onboard(h.stdio, project, h.repo, cmp.Or(s.check, "true"))
	h.file("high").Want("id", subject)
	h.file("normal").Want("id", model)
	h.needy = h.file("normal").Str("id")
	h.theirs = h.stdio.Call("onboard_client", rig.Args{"client": "globex", "checks": []string{"true"}}).Str("repo")
	h.addScreenshot()
	s.fill(h)

	// A new process, so that a longer seeding does not leave a warmer server.
	h.stdio.MCP.Close()
	h.stdio, h.server = w.Stdio(rig.Client{}), w.Serve("--workers", "0")
	h.doors = map[string]rig.Door{"stdio": h.stdio, "HTTP": h.server.Connect(rig.Client{}), "call": w.CLI()}
	h.visitor = w.Visit(w.DashboardLink())
	return h
}

func (h *home) file(priority string) rig.Result {
	h.serial++
	task := newTask(h.serial)
	task["project"], task["priority"] = project, priority
	return h.stdio.Call("enqueue_task", task)
}

// exec writes straight to the database what would take minutes through the tools. Its count is the table n(i).
func (h *home) exec(count int, statements string) {
	db, err := sql.Open("sqlite3", filepath.Join(h.world.GafferHome, "gaffer.db")+"?_cache_size=-200000")
	h.must(err)
	defer db.Close()
	_, err = db.ExecContext(context.Background(), fmt.Sprintf(`BEGIN;
		CREATE TEMP TABLE n AS WITH RECURSIVE up(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM up WHERE i < %d) SELECT i FROM up;
		%s; COMMIT; PRAGMA wal_checkpoint(TRUNCATE)`, count, statements))
	if err != nil {
		h.Fatalf("seed %s: %v", h.name, err)
	}
}

// copyModel files copies of the model, each with its signature and events, as T4 and on.
func (h *home) copyModel(copies int) {
	const (
		task      = "task_key, " + copiedColumns
		signature = "project_id, gate, verdict, signer, actor, digest, tree, base, notes, answers, metrics, env, created_at"
		event     = "project_id, actor, kind, detail, tree, created_at"
	)
	h.exec(copies, fmt.Sprintf(`
		INSERT INTO tasks (id, %[1]s) SELECT i + 3, %[1]s FROM n CROSS JOIN tasks WHERE id = 2;
		CREATE TEMP TABLE signed AS SELECT * FROM signatures WHERE task_id = 2;
		CREATE TEMP TABLE told AS SELECT * FROM events WHERE task_id = 2;
		INSERT INTO signatures (task_id, %[2]s) SELECT i + 3, %[2]s FROM n CROSS JOIN signed;
		INSERT INTO events (task_id, %[3]s) SELECT i + 3, %[3]s FROM n CROSS JOIN told`, task, signature, event))
}

// screenshot is the picture of the first job, and picture stands for its bytes.
const screenshot, picture = "001-cart-end.jpg", "JFIF"

// addScreenshot gives a job what a browser's scenario would have left.
func (h *home) addScreenshot() {
	h.stdio.Call("run_gate", rig.Args{"project": project, "gate": "checks"}).Want("status", "passed")
	h.exec(1, `UPDATE jobs SET steps = json_set(steps, '$[0].screenshots', json_array('`+screenshot+`'))`)
	h.world.Folder(h.world.GafferHome).Write("evidence/job-1/"+screenshot, strings.Repeat(picture, 10_000))
}

func (h *home) plan(door rig.Door, size int) {
	h.serial++
	tasks := make([]rig.Args, size)
	for i := range tasks {
		tasks[i] = rig.Args{"key": fmt.Sprint("page-", i), "title": title(i)}
	}
	h.task = door.Call("plan_sprint", rig.Args{"project": project, "goal": title(h.serial), "tasks": tasks}).Str("tasks.0.id")
}

func (h *home) closeSprint(door rig.Door) {
	door.Call("close_sprint", rig.Args{"project": project, "retro": "It went as planned."}).Str("file")
}

// edit rewrites every line of the change's files. So that the scans have work
// to do, each line has a word that may start a secret, and every other file is a test.
func (h *home) edit() {
	for file := range max(1, h.files) {
		var text strings.Builder
		for line := range 100 {
			fmt.Fprintf(&text, "total%d := price(keyOf(item%d)) * %d\n", line, file, h.serial)
		}
		h.worktree.Write(fmt.Sprintf("sums/part%d%s.go", file, strings.Repeat("_test", file%2)), text.String())
	}
}
