package main

import "time"

// smallQueue is the number of tasks where that is not what is being measured.
const smallQueue = 100

// measureStart times a new process up to its answer to tools/list.
func measureStart(b *bench) table {
	var probes []probe
	for _, t := range b.contestants(smallQueue) {
		probes = append(probes, func(int) time.Duration {
			start := time.Now()
			c := b.connect(t.command())
			defer c.close()
			c.tools()
			return time.Since(start)
		})
	}
	return append(contest("Start"), lowest("to an answered `tools/list`", millis, 8, b.race(probes...)))
}
