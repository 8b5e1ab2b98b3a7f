package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestEachLimitOfAToolHoldsOnBothSides(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	s.Door = s.Connect(rig.Client{}, s.command("mcp"))
	text := func(n int) string { return strings.Repeat("é", n) }
	items := func(format string, n int) (all []string) {
		for i := range n {
			all = append(all, fmt.Sprintf(format, i+1))
		}
		return all
	}
	plan := func(n int) args {
		var tasks []args
		for _, key := range items("k%d", n) {
			tasks = append(tasks, args{"key": key, "title": key})
		}
		return args{"goal": "Hats", "tasks": tasks}
	}
	for _, c := range []struct {
		tool    string
		most    int
		request func(n int) args
	}{
		{"plan_sprint", limit.SprintTasks, plan},
		{"enqueue_task", limit.Needs, func(n int) args { return args{"title": "A", "depends_on": items("T%d", n)} }},
		{"enqueue_task", limit.Title, func(n int) args { return args{"title": text(n)} }},
		{"enqueue_task", limit.Text, func(n int) args { return args{"title": "A", "description": text(n)} }},
		{"enqueue_task", limit.Name, func(n int) args { return args{"title": "A", "key": text(n)} }},
		{"enqueue_task", limit.Criterion, func(n int) args { return args{"title": "A", "acceptance": []string{text(n)}} }},
		{"enqueue_task", limit.Items, func(n int) args { return args{"title": "A", "acceptance": items("Rule %d", n)} }},
		{"enqueue_task", limit.Items, func(n int) args { return args{"title": "A", "tags": items("tag%d", n)} }},
		{"update_task", limit.Note, func(n int) args { return args{"task": "T1", "note": text(n)} }},
		{"list_tasks", limit.Title, func(n int) args { return args{"query": strings.Repeat("é ", n)[:n/2*3] + text(n%2)} }},
		{"write_document", limit.Document, func(n int) args { return args{"kind": "spec", "title": "A", "body": strings.Repeat("😀", n)} }},
		{"write_document", limit.Title, func(n int) args {
			return args{"kind": "adr", "title": strings.Repeat("𠮷", n), "body": fmt.Sprint(n)}
		}},
		{"read_document", limit.Path, func(n int) args { return args{"path": "specs" + strings.Repeat("/", n-len("specs"))} }},
		{"close_sprint", limit.Text, func(n int) args { return args{"retro": text(n)} }},
		{"onboard_client", limit.Name, func(n int) args { return args{"client": strings.Repeat("語", n)} }},
	} {
		before := s.lastEvent()
		s.Refused(c.tool, c.request(c.most+1), fmt.Sprint(c.most+1), fmt.Sprint("the limit is ", c.most))
		if s.lastEvent() != before {
			t.Errorf("%s changed something as it refused %d", c.tool, c.most+1)
		}
		s.Call(c.tool, c.request(c.most))
	}
	s.Call("list_tasks", args{"project": "shop", "limit": limit.Page + 1, "query": "k"}).Want("tasks.#", fmt.Sprint(limit.Page))

	paddedTo := func(size int) args {
		return args{"project": "shop" + strings.Repeat(" ", size-len(`{"project":"shop"}`))}
	}
	s.Refused("status", paddedTo(limit.Request+1), "limit of 4 MiB")
	s.says(s.call("status", paddedTo(limit.Request+1)), "limit of 4 MiB")
	s.Call("status", paddedTo(limit.Request))
	s.says(s.call("status", paddedTo(limit.Request)), `"project":"acme/shop"`)
}

func TestOnlyTheOldestVersionsOfADocumentAreDropped(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	s.Door = s.Connect(rig.Client{}, s.command("mcp"))
	write := func(title string, n int) {
		s.Call("write_document", args{"kind": "spec", "title": title, "body": fmt.Sprint("Version ", n, ".")})
	}
	kept := func() (all string) {
		for _, path := range succeeded(filepath.Glob(s.workspace.Path + "/specs/.history/*")) {
			all += s.workspace.Read("specs/.history/" + filepath.Base(path))
		}
		return all
	}
	write("Cart page", -1)
	write("Cart page", -2)
	for n := range limit.Versions + 1 {
		write("Cart", n)
	}
	if all := kept(); !strings.Contains(all, "Version 0.") {
		t.Errorf("a version went before the limit: %s", all)
	}
	write("Cart", limit.Versions+1)
	if all := kept(); strings.Contains(all, "Version 0.") || !strings.Contains(all, "Version -1.") || strings.Count(all, "Version") != limit.Versions+1 {
		t.Errorf("past the limit, the history holds: %s", all)
	}
}
