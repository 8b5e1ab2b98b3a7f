package main

import (
	"fmt"
	"os"
	"os/exec"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/state"
)

// gafferTracker is gaffer as a [tracker].
type gafferTracker struct {
	world   *rig.World
	program string
}

// newGaffer fills a project through the real tools. Its closed tasks are cancelled, since finishing one takes a commit.
func (b *bench) newGaffer(size int) gafferTracker {
	if size > 1000 {
		fmt.Fprintf(os.Stderr, "seeding %d tasks\n", size)
	}
	g := gafferTracker{b.studio(), rig.Gaffer(b)}
	seeder := b.connect(g.command())
	// What is measured gets a new process, so that a longer seeding does not leave a warmer server.
	defer seeder.close()
	for n := range size {
		task := newTask(n)
		if follows(n) {
			task["depends_on"] = []string{taskID(n - 1)}
		}
		seeder.do(call{tool: "enqueue_task", args: task})
	}
	for n := size - 1; n >= 0; n-- { // dependants before what they wait for
		if closed(n) {
			seeder.do(call{tool: "update_task", args: rig.Args{"task": taskID(n), "action": "cancel"}, want: `"state":"cancelled"`})
		}
	}
	return g
}

// sharedGaffer is [bench.newGaffer] once for the whole run, since the longest queue takes a minute to fill.
func (b *bench) sharedGaffer(size int) gafferTracker {
	if _, ok := b.shared[size]; !ok {
		b.forTheRun(func() { b.shared[size] = b.newGaffer(size) })
	}
	return b.shared[size]
}

func taskID(n int) string { return state.TaskID(n + 1).String() }

func (g gafferTracker) command() *exec.Cmd { return g.world.Command(g.program, "mcp") }

func (gafferTracker) create(n int) call {
	return call{tool: "enqueue_task", args: newTask(n), want: `"state":"pending"`}
}

func (gafferTracker) get(n int) call {
	return call{tool: "get_task", args: rig.Args{"task": taskID(n)}, want: title(n) + `\b`}
}

func (gafferTracker) next() call {
	return call{tool: "list_tasks", args: rig.Args{"ready": true, "limit": 1}, listed: 1}
}

func (gafferTracker) update(n int) call {
	return call{tool: "update_task", args: rig.Args{"task": taskID(n), "action": "block"}, want: `"state":"blocked"`}
}

func (gafferTracker) list(tasks int) call {
	return call{tool: "list_tasks", args: rig.Args{"limit": tasks}, listed: tasks}
}

func (gafferTracker) plan(c *client, tasks int) {
	var drafts []rig.Args
	for n := range tasks {
		draft := newTask(n)
		if draft["key"] = fmt.Sprint("P", n); follows(n) {
			draft["depends_on"] = []string{fmt.Sprint("P", n-1)}
		}
		drafts = append(drafts, draft)
	}
	c.do(call{tool: "plan_sprint", args: rig.Args{"goal": "More pages", "tasks": drafts}, want: taskID(tasks - 1)})
}

func (g gafferTracker) finish(c *client, n int) {
	claimed := c.do(call{tool: "claim_task", args: rig.Args{"task": taskID(n)}, want: `"claim":`}).text
	claim := gjson.Get(claimed, "claim").String()
	writePage(g.world.Folder(gjson.Get(claimed, "worktree").String()), n)
	c.do(call{tool: "commit", args: rig.Args{"claim": claim, "message": title(n)}, want: `"sha":`})
	c.do(call{tool: "run_gate", args: approval(taskID(n)), want: `"status":"passed"`})
	c.do(call{tool: "deliver", args: rig.Args{"claim": claim}, want: `"state":"completed"`})
}
