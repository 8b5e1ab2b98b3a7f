package main

import (
	"fmt"
	"os"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// A queue is a running gaffer with a seeded project.
type queue struct {
	rig.Door
	world *rig.World
	open  []string // the tasks that are not cancelled
}

// measureQueue times the everyday calls at each length of queue.
func measureQueue(b *bench) table {
	var queues []queue
	header := []string{"Call"}
	for _, size := range b.sizes {
		queues = append(queues, b.seed(size))
		header = append(header, fmt.Sprintf("%d tasks", size))
	}
	last := len(queues) - 1
	result := table{append(header, fmt.Sprintf("%d ÷ %d", b.sizes[last], b.sizes[last-1]), "floor insert", "largest ÷ floor")}
	floor := b.startFloor(rig.New(b))

	// Each round reads or changes a task from a different stretch of the queue.
	pick := func(q queue, round int) string { return q.open[round*len(q.open)/(b.rounds+1)] }
	for _, op := range []struct {
		name string
		call func(q queue, round int)
	}{
		{"get", func(q queue, round int) { q.Call("get_task", rig.Args{"task": pick(q, round)}).Str("title") }},
		{"next", func(q queue, _ int) { q.Call("list_tasks", rig.Args{"ready": true, "limit": 1}).Want("tasks.#", "1") }},
		{"list", func(q queue, _ int) { q.Call("list_tasks", nil).Str("tasks.0.id") }},
		{"update", func(q queue, round int) {
			q.Call("update_task", rig.Args{"task": pick(q, round), "note": fmt.Sprint("Looked at in round ", round)})
		}},
		// Last, because it lengthens the queues.
		{"create", func(q queue, round int) { q.Call("enqueue_task", newTask(b.sizes[last]+round)).Str("id") }},
	} {
		var probes []probe
		for _, q := range queues {
			probes = append(probes, timed(func(round int) { op.call(q, round) }))
		}
		probes = append(probes, timed(func(round int) { floor.Call("insert", rig.Args{"text": title(round)}).Str("id") }))
		times := b.interleave(probes...)

		row, insert := []string{op.name}, times[len(queues)]
		for _, t := range times[:len(queues)] {
			row = append(row, millis(t))
		}
		result = append(result, append(row, ratio(times[last], times[last-1]), millis(insert), ratio(times[last], insert)))
	}
	return result
}

// seed fills a project through the real tools. Every third task depends on the
// one before it, and three in ten are cancelled.
func (b *bench) seed(size int) queue {
	fmt.Fprintf(os.Stderr, "seeding %d tasks\n", size)
	w := b.studio()
	seeder := w.Stdio(rig.Client{})
	ids := make([]string, size)
	for i := range ids {
		task := newTask(i)
		if i%3 == 2 {
			task["depends_on"] = []string{ids[i-1]}
		}
		ids[i] = seeder.Call("enqueue_task", task).Str("id")
	}
	var open []string
	for i, id := range slices.Backward(ids) { // dependants before what they wait for
		if i%10 < 3 {
			seeder.Call("update_task", rig.Args{"task": id, "action": "cancel"}).Want("state", "cancelled")
		} else {
			open = append(open, id)
		}
	}
	seeder.MCP.Close()
	// A new process, so that a longer seeding does not leave a warmer server.
	return queue{w.Stdio(rig.Client{}), w, open}
}

func newTask(n int) rig.Args {
	priorities := []string{"normal", "low", "high", "normal", "critical", "normal", "low"}
	return rig.Args{
		"title":       title(n),
		"description": "Customers ask for this page. Keep it short and link it from the index.",
		"acceptance":  []string{criterion},
		"priority":    priorities[n%len(priorities)],
	}
}

const criterion = "The page exists"

func title(n int) string { return fmt.Sprint("Write page ", n) }
