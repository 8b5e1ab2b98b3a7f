package main

import (
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// measureDashboard times each page, from the request to its last byte, at each length of queue.
func measureDashboard(b *bench) table {
	var visitors []rig.Visitor
	var tasks []string
	header := []string{"Page"}
	for _, size := range b.sizes {
		w := b.sharedGaffer(size).world
		// A gate that a person signs on each task makes pages look through the queue for those that wait at it.
		workspace := w.Folder(w.CLI().Call("status", nil).Str("workspace"))
		workspace.Write("gaffer.toml", workspace.Read("gaffer.toml")+"\n[gates.qa]\nsigner = 'person'\n")
		w.MustGaffer("approve", project, "brief", "--yes")
		w.CLI().Call("plan_sprint", rig.Args{"goal": "More pages", "tasks": []rig.Args{{"key": "index", "title": "Write the index"}}})
		w.Serve("--workers", "0")
		visitors, tasks = append(visitors, w.Visit(w.DashboardLink())), append(tasks, taskID(b.openTask(size, b.rounds/2)))
		header = append(header, fmt.Sprintf("%d tasks", size))
	}
	last := len(visitors) - 1
	result := table{append(header, fmt.Sprintf("%d ÷ %d", b.sizes[last], b.sizes[last-1]))}
	for _, page := range []struct{ name, path string }{
		{"needs you", "/"},
		{"projects", "/dashboard/projects"},
		{"board", "/dashboard/projects/" + project},
		{"column", "/dashboard/projects/" + project + "/tasks?state=pending"},
		{"gate", "/dashboard/projects/" + project + "/gates/brief"},
		{"task", "/dashboard/tasks/"},
		{"workers", "/dashboard/workers"},
		{"costs", "/dashboard/costs"},
	} {
		var probes []probe
		for i, visitor := range visitors {
			path := page.path
			if page.name == "task" {
				path += tasks[i]
			}
			probes = append(probes, timed(func(int) { visitor.Page(path) }))
		}
		row, times := []string{page.name}, b.interleave(probes...)
		for _, t := range times {
			row = append(row, millis(t))
		}
		result = append(result, append(row, ratio(times[last], times[last-1])))
	}
	return result
}
