package main

import (
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// measureStart times a new process up to its answer to tools/list, in a home
// that already has a database.
func measureStart(b *bench) table {
	w := b.studio()
	untilListed := func(launch func() *rig.Session) probe {
		return func(int) time.Duration {
			start := time.Now()
			session := launch()
			defer session.MCP.Close()
			b.listTools(session)
			return time.Since(start)
		}
	}
	times := b.interleave(
		untilListed(func() *rig.Session { return w.Stdio(rig.Client{}) }),
		untilListed(func() *rig.Session { return b.startFloor(w) }),
	)
	return table{
		{"Start", "gaffer", "floor", "ratio"},
		{"to an answered `tools/list`", millis(times[0]), millis(times[1]), ratio(times[0], times[1])},
	}
}
