package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// atOnce releases one call on each door at the same moment, and returns the answers in order.
func atOnce(t *testing.T, doors []rig.Door, tool string, input func(i int) args) []rig.Result {
	t.Helper()
	results, start := make([]rig.Result, len(doors)), make(chan struct{})
	var calls sync.WaitGroup
	for i, door := range doors {
		calls.Go(func() {
			<-start
			var err error
			if results[i], err = door.Try(tool, input(i)); err != nil {
				t.Error(err)
			}
		})
	}
	close(start)
	calls.Wait()
	return results
}

func TestEightProcessesShareOneNewHome(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	repo := w.Repo("shop")
	for _, first := range atOnce(t, slices.Repeat([]rig.Door{w.CLI()}, 8), "use_client", func(int) args { return nil }) {
		if first.Refused {
			t.Fatalf("opening a new home: %s", first.Text)
		}
	}
	windows := make([]rig.Door, 8)
	for i := range windows {
		windows[i] = w.Stdio(rig.Client{})
	}
	w.Onboard(windows[0], "acme/shop", repo, "true")

	var ids []string
	for round := range 25 {
		for _, filed := range atOnce(t, windows, "enqueue_task", func(i int) args { return args{"title": fmt.Sprint("Task ", round, i)} }) {
			ids = append(ids, filed.Str("id"))
		}
	}
	if slices.Sort(ids); len(slices.Compact(ids)) != 200 {
		t.Fatalf("200 creates gave the ids %v", ids)
	}
	windows[7].Call("list_tasks", nil).Want("total", "200")

	for _, id := range ids[:rig.Sample(10, 100)] {
		winners := 0
		for _, answer := range atOnce(t, windows, "claim_task", func(int) args { return args{"task": id} }) {
			if answer.Has("claim") {
				winners++
			} else if !strings.Contains(answer.Text, "claim a different one") {
				t.Fatalf("a loser of %s was told: %s", id, answer.Text)
			}
		}
		if winners != 1 {
			t.Fatalf("%s had %d winners", id, winners)
		}
	}

	taken := map[string]bool{}
	for _, answer := range atOnce(t, windows, "claim_task", func(int) args { return nil }) {
		taken[answer.Str("task.id")] = true
	}
	if len(taken) != len(windows) {
		t.Errorf("eight windows that asked for the next task got %v", taken)
	}
}

func TestDeliveriesAtOnceAllLand(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	branch := s.planKeys("a", "b", "c", "d").Str("branch")
	var tasks []claimed
	for range 4 {
		task := s.claim(nil)
		s.prove(task, task.title)
		tasks = append(tasks, task)
	}
	// Each delivery is also asked for twice.
	for _, answer := range atOnce(t, slices.Repeat([]rig.Door{s.CLI()}, 8), "deliver", func(i int) args { return args{"claim": tasks[i/2].claim} }) {
		answer.Want("state", "completed")
	}
	wantFiles(t, s.repo, branch, "README.md", "a", "b", "c", "d")
}
