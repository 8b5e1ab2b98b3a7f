package main

import (
	"fmt"
	"time"
)

const (
	memoryProcesses = 5
	idleTime        = 2 * time.Second
)

// measureMemory reads the memory of idle servers, fresh and after some work.
// RssAnon is private to a process; the rest of RSS is shared between windows.
func measureMemory(b *bench) table {
	trackers := b.contestants(0)
	servers := make([][]*client, len(trackers))
	for range memoryProcesses {
		for i, t := range trackers {
			c := b.connect(t.command())
			c.tools()
			servers[i] = append(servers[i], c)
		}
	}
	rows := func(when string) table {
		time.Sleep(idleTime)
		return table{
			lowest("`RssAnon` "+when, megabytes, 3, b.resident(servers, "RssAnon")),
			lowest("RSS "+when, megabytes, noTarget, b.resident(servers, "VmRSS")),
		}
	}

	result := append(contest(fmt.Sprintf("Idle memory, median of %d", memoryProcesses)), rows("after `tools/list`")...)
	for i, t := range trackers {
		t.plan(servers[i][0], memoryProcesses)
		for n, c := range servers[i] {
			t.finish(c, n)
		}
	}
	return append(result, rows("after finishing a task")...)
}

// resident returns each group's median for one field of its servers' status, in bytes.
func (b *bench) resident(groups [][]*client, field string) (medians []int64) {
	for _, group := range groups {
		var sizes []int64
		for _, c := range group {
			var kibibytes int64
			file := fmt.Sprintf("/proc/%d/status", c.server.Process.Pid)
			if _, err := fmt.Sscanf(procField(file, field), "%d kB", &kibibytes); err != nil {
				b.Fatalf("%s has no %s", file, field)
			}
			sizes = append(sizes, kibibytes*1024)
		}
		medians = append(medians, median(sizes))
	}
	return medians
}
