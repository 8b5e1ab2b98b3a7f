package e2e

import (
	"fmt"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAGateRequeuesALongQueueAndEachTaskKeepsItsOwnReason(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	const tasks = 1010 // they are requeued by the thousand
	s := openShop(t)
	for n := range tasks {
		s.Call("enqueue_task", args{"title": fmt.Sprint("Page ", n)})
	}
	s.Call("update_task", args{"task": "T1003", "action": "first"})
	s.Call("update_task", args{"task": "T1004", "tags": []string{"ui"}, "depends_on": []string{"T1"}})
	s.Call("update_task", args{"task": "T1005", "title": "Reworded, and so signed twice"})
	for _, task := range []string{"T2", "T1006"} {
		s.Call("run_gate", args{"gate": "scope", "task": task, "verdict": "blocked", "notes": "too large"})
	}
	s.Call("enqueue_task", args{"title": "Needs no architecture", "tags": []string{"research"}})
	waiting := func() string {
		return s.Call("list_tasks", args{"ready": false}).Want("total", "3").Want("tasks.1.id", "T1004").Text
	}
	before := waiting()

	s.Call("run_gate", args{"gate": "architecture", "verdict": "blocked", "notes": "wrong database"})
	s.Call("list_tasks", args{"ready": true}).Want("total", "1").Want("tasks.0.title", "Needs no architecture")
	shut := s.Call("list_tasks", args{"ready": false}).Want("total", fmt.Sprint(tasks)).Want("tasks.0.id", "T1003")
	wantField(t, shut, "tasks.2.waits", "wrong database")

	s.Call("run_gate", args{"gate": "architecture", "verdict": "approved"})
	if after := waiting(); after != before {
		t.Errorf("the waiting tasks were\n%s\nand are\n%s", before, after)
	}
}
