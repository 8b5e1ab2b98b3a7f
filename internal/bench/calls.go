package main

import (
	"fmt"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// firstPage is how many tasks gaffer lists unless it is asked for more.
const firstPage = 25

// An operation is an everyday call on a queue of some length.
type operation struct {
	name string
	call func(t tracker, size, round int) call
}

// operations has those that change the queue last.
func (b *bench) operations() []operation {
	return []operation{
		{"get", func(t tracker, size, round int) call { return t.get(b.openTask(size, round)) }},
		{"next", func(t tracker, _, _ int) call { return t.next() }},
		{"list", func(t tracker, size, _ int) call { return t.list(min(size, firstPage)) }},
		{"update", func(t tracker, size, round int) call { return t.update(b.openTask(size, round)) }},
		{"create", func(t tracker, size, round int) call { return t.create(size + round) }},
	}
}

// A queue is a running server with so many tasks.
type queue struct {
	tracker
	*client
	size int
}

func (b *bench) serve(t tracker, size int) queue { return queue{t, b.connect(t.command()), size} }

// time returns the operation's median on each queue.
func (b *bench) time(op operation, queues []queue) []time.Duration {
	var probes []probe
	for _, q := range queues {
		probes = append(probes, func(round int) time.Duration { return q.do(op.call(q.tracker, q.size, round)).took })
	}
	return b.race(probes...)
}

// measureCalls returns the section that times the everyday calls beside the peers', at one length of queue.
func measureCalls(size int, target float64) func(*bench) table {
	return func(b *bench) table {
		var queues []queue
		for _, t := range b.contestants(size) {
			queues = append(queues, b.serve(t, size))
		}
		result := contest(fmt.Sprintf("%d tasks", size))
		if size <= limit.Page {
			all := operation{"list, all in one answer", func(t tracker, size, _ int) call { return t.list(size) }}
			result = append(result, lowest(all.name, millis, noTarget, b.time(all, queues)))
		}
		for _, op := range b.operations() {
			result = append(result, lowest(op.name, millis, target, b.time(op, queues)))
		}
		return result
	}
}
