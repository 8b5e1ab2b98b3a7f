package main

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// taskMaster is the npm package task-master-ai as a [tracker]. It keeps all tasks in one JSON file.
type taskMaster struct {
	world         *rig.World
	program, root string
}

func (b *bench) newTaskMaster(size int) taskMaster {
	w := rig.New(b).With("TASKMASTER_SKIP_AUTO_UPDATE=1", "TASK_MASTER_TOOLS=all")
	root := w.Folder(filepath.Join(w.Home, "shop"))
	tasks := []rig.Args{}
	for n := range size {
		task := rig.Args{
			"id": n + 1, "title": title(n), "description": description, "details": "", "testStrategy": criterion,
			"priority": priority(n, "medium"), "status": "pending", "dependencies": []int{}, "subtasks": []int{},
		}
		if follows(n) {
			task["dependencies"] = []int{n}
		}
		if closed(n) {
			task["status"] = "done"
		}
		tasks = append(tasks, task)
	}
	file, err := json.MarshalIndent(rig.Args{"master": rig.Args{"tasks": tasks, "metadata": rig.Args{}}}, "", "  ")
	b.must(err)
	root.Write(".taskmaster/tasks/tasks.json", string(file))
	root.Write(".taskmaster/config.json", `{"global":{"anonymousTelemetry":false}}`)
	return taskMaster{w.In(root.Path), b.peerProgram("task-master-ai"), root.Path}
}

func (t taskMaster) command() *exec.Cmd { return t.world.Command(t.program) }

func (t taskMaster) create(n int) call {
	return call{tool: "add_task", want: "Successfully added", args: rig.Args{
		"projectRoot": t.root, "title": title(n), "description": description, "testStrategy": criterion, "priority": priority(n, "medium"),
	}}
}

func (t taskMaster) get(n int) call {
	return call{tool: "get_task", args: rig.Args{"projectRoot": t.root, "id": fmt.Sprint(n + 1)}, want: title(n) + `\b`}
}

func (t taskMaster) next() call {
	return call{tool: "next_task", args: rig.Args{"projectRoot": t.root}, listed: 1}
}

func (t taskMaster) update(n int) call { return t.move(n, "blocked") }

func (t taskMaster) move(n int, status string) call {
	return call{tool: "set_task_status", args: rig.Args{"projectRoot": t.root, "id": fmt.Sprint(n + 1), "status": status}, want: `"newStatus": "` + status}
}

func (t taskMaster) list(tasks int) call {
	return call{tool: "get_tasks", args: rig.Args{"projectRoot": t.root}, listed: tasks}
}

func (t taskMaster) plan(c *client, tasks int) {
	for n := range tasks {
		create := t.create(n)
		if follows(n) {
			create.args["dependencies"] = fmt.Sprint(n)
		}
		c.do(create)
	}
}

func (t taskMaster) finish(c *client, n int) { c.do(t.move(n, "done")) }
