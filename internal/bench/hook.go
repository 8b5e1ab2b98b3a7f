package main

import (
	"context"
	"database/sql"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"time"

	_ "github.com/mattn/go-sqlite3" // the "sqlite3" driver

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const hookClients = 100

// measureHook times a whole `gaffer hook` process for each kind of event, in a
// locked conversation whose window has a server running and holds a claim.
func measureHook(b *bench) table {
	w := b.studio().With(fmt.Sprint("CLAUDE_PID=", os.Getpid()))
	server := w.Stdio(rig.Client{})
	var theirs string
	for i := 1; i < hookClients; i++ {
		theirs = server.Call("onboard_client", rig.Args{"client": fmt.Sprint("client", i), "checks": []string{"true"}}).Str("repo")
	}
	claim := server.Call("claim_task", rig.Args{"project": project, "title": title(0)})
	worktree, tasks := claim.Str("worktree"), b.sizes[len(b.sizes)-1]
	b.copyTask(w, tasks-1)

	gaffer := rig.Gaffer(b)
	run := func(input, want, program string, args ...string) probe {
		return func(int) time.Duration {
			cmd := w.Command(program, args...)
			cmd.Stdin = strings.NewReader(input)
			start := time.Now()
			out, err := cmd.Output()
			took := time.Since(start)
			if err != nil || !strings.Contains(string(out), want) || want == "" && len(out) > 0 {
				b.Fatalf("%s answered %q (%v), want %q", input, out, err, want)
			}
			return took
		}
	}
	hook := func(event, want string, fields rig.Args) probe {
		return run(hookInput(event, worktree, fields), want, gaffer, "hook")
	}
	tool := func(name, want string, input rig.Args) probe {
		return hook("PreToolUse", want, rig.Args{"tool_name": name, "tool_input": input})
	}
	hook("UserPromptSubmit", "locked to "+project, rig.Args{"prompt": "/gaffer:use-client " + project})(0)

	result := table{{fmt.Sprintf("Hook, %d clients and %d tasks", hookClients, tasks), "time", "÷ `gaffer version`", "÷ empty program"}}
	version, empty := run("", "gaffer", gaffer, "version"), run("", "", rig.Build(b, "./internal/bench/empty"))
	add := func(name string, p probe) {
		times := b.interleave(p, version, empty)
		result = append(result, []string{name, millis(times[0]), ratio(times[0], times[1]), ratio(times[0], times[2])})
	}
	add("SessionStart", hook("SessionStart", claim.Str("claim"), rig.Args{"source": "compact"}))
	add("UserPromptSubmit", hook("UserPromptSubmit", claim.Str("claim"), rig.Args{"prompt": "Go on."}))
	add("PreToolUse: Read", tool("Read", "", rig.Args{"file_path": worktree + "/page.md"}))
	add("PreToolUse: Read, denied", tool("Read", "another client", rig.Args{"file_path": theirs + "/page.md"}))
	add("PreToolUse: Edit", tool("Edit", "", rig.Args{"file_path": worktree + "/page.md"}))
	add("PreToolUse: Bash", tool("Bash", "", rig.Args{"command": "cd " + worktree + " && go test ./... | tail -20"}))
	add("PreToolUse: a gaffer tool", tool("mcp__gaffer__commit", "", rig.Args{"claim": claim.Str("claim")}))
	add("Stop, asking git about a claim", hook("Stop", "", nil))
	w.Folder(worktree).Write("page.md", "A page.")
	hook("Stop", "uncommitted", nil)(0)
	add("Stop, with nothing to ask", hook("Stop", "", nil))
	return result
}

// hookInput is an event of the benchmark's one conversation, as Claude Code sends it.
func hookInput(event, folder string, fields rig.Args) string {
	all := rig.Args{"hook_event_name": event, "session_id": "bench", "cwd": folder, "tool_use_id": "call"}
	maps.Copy(all, fields)
	return compact(all)
}

// copiedColumns are those of a task that its copies share.
const copiedColumns = "project_id, sprint_id, title, description, acceptance, tags, role, estimate, milestone, priority, unattended, in_goal, waits, created_at"

// copyTask adds pending copies of the first task straight to the database,
// since here only their number matters.
func (b *bench) copyTask(w *rig.World, copies int) {
	db, err := sql.Open("sqlite3", filepath.Join(w.GafferHome, "gaffer.db"))
	b.must(err)
	defer db.Close()
	_, err = db.ExecContext(context.Background(), `WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
		INSERT INTO tasks (task_key, `+copiedColumns+`) SELECT '', `+copiedColumns+` FROM n, tasks WHERE id = 1;
		PRAGMA wal_checkpoint(TRUNCATE)`, copies)
	if err != nil {
		b.Fatalf("copy the task: %v", err)
	}
}
