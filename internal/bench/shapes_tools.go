package main

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// dailyOperations takes the subject from its claim to its merge through each
// door. All that is no tool comes once, while the subject has a change to show.
func dailyOperations() []errand {
	stdio, http, call := toolDoor("stdio"), toolDoor("HTTP"), toolDoor("call")
	return slices.Concat(
		stdio.upToReview(), hookOperations(), commandOperations(), routeOperations(), pageOperations(), loginOperations(), stdio.fromReview(),
		http.upToReview(), http.fromReview(),
		call.upToReview(), call.fromReview(),
	)
}

// A toolDoor is a key of [home.doors].
type toolDoor string

// step is an operation that works out its own call. Its name starts with the tool's.
func (d toolDoor) step(name string, do func(h *home, door rig.Door)) errand {
	tool, detail, _ := strings.Cut(name, " ")
	return errand{name: strings.TrimSpace("`"+tool+"` "+detail) + ", " + string(d), do: func(h *home) { do(h, h.doors[string(d)]) }}
}

// call is a fixed call on the project, whose answer must hold some text.
func (d toolDoor) call(name string, args rig.Args, want string) errand {
	tool, _, _ := strings.Cut(name, " ")
	all := rig.Args{"project": project}
	maps.Copy(all, args)
	return d.step(name, func(h *home, door rig.Door) { h.want(name, door.Call(tool, all).Text, want) })
}

func (h *home) want(asked, answer, text string) {
	if !strings.Contains(answer, text) {
		h.Fatalf("with %s, %s did not answer %q: %.2000s", h.name, asked, text, answer)
	}
}

func (op errand) after(prepare func(*home)) errand {
	op.before = prepare
	return op
}

func (d toolDoor) upToReview() []errand {
	return []errand{
		d.step("onboard_client", func(h *home, door rig.Door) {
			door.Call("onboard_client", rig.Args{"client": fmt.Sprint("newcomer", h.serial), "checks": []string{"true"}}).Str("repo")
		}),
		d.step("use_client", func(_ *home, door rig.Door) { door.Call("use_client", nil).Str("projects.0") }),
		d.step("plan_sprint", func(h *home, door rig.Door) { h.plan(door, 1) }),
		d.step("update_task cancel", func(h *home, door rig.Door) {
			door.Call("update_task", rig.Args{"task": h.task, "action": "cancel"}).Want("state", "cancelled")
		}),
		d.step("enqueue_task", func(h *home, door rig.Door) {
			door.Call("enqueue_task", rig.Args{"project": project, "title": title(h.serial), "depends_on": []string{h.needy}}).Str("id")
		}),
		d.call("control_queue pause", rig.Args{"action": "pause"}, "true"),
		d.call("control_queue resume", rig.Args{"action": "resume"}, "false"),
		d.step("update_task depends_on", func(h *home, door rig.Door) {
			door.Call("update_task", rig.Args{"task": h.needy, "depends_on": []string{h.needed}}).Want("state", "pending")
		}).after(func(h *home) { h.stdio.Call("update_task", rig.Args{"task": h.needy, "depends_on": []string{}}) }),
		d.step("update_task note", func(h *home, door rig.Door) {
			door.Call("update_task", rig.Args{"task": subject, "note": title(h.serial)}).Want("state", "pending")
		}),
		d.call("status", nil, "claim_task"),
		d.call("status since", rig.Args{"since": "400d"}, "events"),
		d.call("list_tasks", nil, "title"),
		d.call("list_tasks ready", rig.Args{"ready": true, "limit": 1}, `"`+subject+`"`),
		d.call("list_tasks not ready", rig.Args{"ready": false}, "it depends on"),
		d.call("list_tasks query", rig.Args{"query": "write page"}, "Write page"),
		d.call("get_task", rig.Args{"task": subject}, "Write page"),
		d.step("write_document", func(h *home, door rig.Door) {
			h.document = door.Call("write_document", rig.Args{"project": project, "kind": "handoff", "body": title(h.serial)}).Str("path")
		}),
		d.call("read_document", rig.Args{"kind": "handoff"}, "Write page"),
		d.step("claim_task", func(h *home, door rig.Door) {
			claimed := door.Call("claim_task", rig.Args{"project": project}).Want("task.id", subject)
			h.token, h.worktree = claimed.Str("claim"), h.world.Folder(claimed.Str("worktree"))
		}),
		d.call("run_gate checks", rig.Args{"gate": "checks", "task": subject}, "passed").after((*home).edit),
		d.step("commit", func(h *home, door rig.Door) {
			door.Call("commit", rig.Args{"claim": h.token, "message": title(h.serial)}).Str("sha")
		}),
		d.call("get_task active", rig.Args{"task": subject}, "worktree"),
		d.call("get_task diff", rig.Args{"task": subject, "show": "diff"}, "sums/part0.go"),
		d.call("get_task log", rig.Args{"task": subject, "show": "log"}, "checks passed"),
		d.call("get_task history", rig.Args{"task": subject, "show": "history"}, "filed"),
	}
}

func (d toolDoor) fromReview() []errand {
	return []errand{
		d.step("run_gate qa", func(_ *home, door rig.Door) { (&job{door: door, task: subject}).review(0) }),
		d.step("deliver", func(h *home, door rig.Door) { (&job{door: door, token: h.token}).deliver(0) }),
		d.call("report", nil, "Write page"),
		command("merge "+subject, "main").named("`gaffer merge`, after " + string(d)),
		d.step("update_task reopen", func(_ *home, door rig.Door) {
			door.Call("update_task", rig.Args{"task": subject, "action": "reopen"}).Want("state", "pending")
		}),
		d.step("close_sprint", (*home).closeSprint),
	}
}

func (op errand) named(name string) errand {
	op.name = name
	return op
}
