package main

import (
	"fmt"
	"os/exec"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// backlog is the native program of the npm package backlog.md as a [tracker]. It keeps each task in a Markdown file.
type backlog struct {
	world   *rig.World
	program string
}

// backlogFile is a task as task_create saves it.
const backlogFile = `---
id: %s
title: %s
status: %s
assignee: []
created_date: '2026-01-01 09:00'
labels: []
dependencies: [%s]
priority: %s
ordinal: %d
---

## Description

<!-- SECTION:DESCRIPTION:BEGIN -->
%s
<!-- SECTION:DESCRIPTION:END -->

## Acceptance Criteria
<!-- AC:BEGIN -->
- [ ] #1 %s
<!-- AC:END -->
`

func (b *bench) newBacklog(size int) backlog {
	w, program := rig.New(b), b.peerProgram("backlog")
	repo := w.Repo("shop")
	w = w.In(repo.Path)
	for _, args := range []string{"init shop --defaults --integration-mode none", "config set remoteOperations false"} {
		if out := w.Run(w.Command(program, strings.Fields(args)...)); out.Code != 0 {
			b.Fatalf("backlog %s: %s", args, out)
		}
	}
	for n := range size {
		status, needs := "To Do", ""
		if follows(n) {
			needs = backlogID(n - 1)
		}
		if closed(n) {
			status = "Done"
		}
		repo.Write(fmt.Sprintf("backlog/tasks/task-%d - %s.md", n+1, strings.ReplaceAll(title(n), " ", "-")),
			fmt.Sprintf(backlogFile, backlogID(n), title(n), status, needs, priority(n, "medium"), (n+1)*1000, description, criterion))
	}
	return backlog{w, program}
}

func backlogID(n int) string { return fmt.Sprint("TASK-", n+1) }

func (t backlog) command() *exec.Cmd { return t.world.Command(t.program, "mcp", "start") }

func (backlog) create(n int) call {
	return call{tool: "task_create", want: `Task TASK-\d+ - ` + title(n), args: rig.Args{
		"title": title(n), "description": description, "acceptanceCriteria": []string{criterion}, "priority": priority(n, "medium"),
	}}
}

func (backlog) get(n int) call {
	return call{tool: "task_view", args: rig.Args{"id": backlogID(n)}, want: "Task " + backlogID(n) + " - " + title(n)}
}

func (backlog) next() call {
	return call{tool: "task_list", args: rig.Args{"ready": true, "status": "To Do", "limit": 1}, listed: 1}
}

func (t backlog) update(n int) call { return t.move(n, "In Progress") }

func (backlog) move(n int, status string) call {
	return call{tool: "task_edit", args: rig.Args{"id": backlogID(n), "status": status}, want: "Status: . " + status}
}

func (backlog) list(tasks int) call { return call{tool: "task_list", args: rig.Args{}, listed: tasks} }

func (t backlog) plan(c *client, tasks int) {
	for n := range tasks {
		create := t.create(n)
		if follows(n) {
			create.args["dependencies"] = []string{backlogID(n - 1)}
		}
		c.do(create)
	}
}

func (t backlog) finish(c *client, n int) { c.do(t.move(n, "Done")) }
