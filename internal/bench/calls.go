package main

import (
	"fmt"
	"time"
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

// measureCalls times the everyday calls beside the peers', on a short queue and a long one.
func measureCalls(b *bench) table {
	result := contest("Call")
	for _, stage := range []struct {
		size   int
		target float64
	}{{smallQueue, 3}, {10_000, 20}} {
		var queues []queue
		for _, t := range b.contestants(stage.size) {
			queues = append(queues, b.serve(t, stage.size))
		}
		add := func(op operation, target float64) {
			result = append(result, lowest(fmt.Sprintf("%s, %d tasks", op.name, stage.size), millis, target, b.time(op, queues)))
		}
		if stage.size == smallQueue {
			add(operation{"list every one", func(t tracker, size, _ int) call { return t.list(size) }}, noTarget)
		}
		for _, op := range b.operations() {
			add(op, stage.target)
		}
		for _, q := range queues {
			q.close()
		}
	}
	return result
}
