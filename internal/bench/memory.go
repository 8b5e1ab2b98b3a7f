package main

import (
	"fmt"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const (
	memoryProcesses = 5
	idleTime        = 2 * time.Second
)

// measureMemory reads the memory of idle servers, fresh and after some work.
// RssAnon is private to a process; the rest of RSS is shared between windows.
func measureMemory(b *bench) table {
	w := b.studio()
	var gaffers, floors []*rig.Session
	for range memoryProcesses {
		gaffer, floor := w.Stdio(rig.Client{}), b.startFloor(w)
		b.listTools(gaffer)
		b.listTools(floor)
		gaffers, floors = append(gaffers, gaffer), append(floors, floor)
	}
	row := func(name string) []string {
		time.Sleep(idleTime)
		private, floorPrivate := b.resident(gaffers, "RssAnon"), b.resident(floors, "RssAnon")
		return []string{
			name, megabytes(private), megabytes(floorPrivate), ratio(private, floorPrivate),
			megabytes(b.resident(gaffers, "VmRSS")), megabytes(b.resident(floors, "VmRSS")),
		}
	}

	fresh := row("after `tools/list`")
	for i, gaffer := range gaffers {
		job := &job{world: w, door: gaffer}
		job.file(i)
		job.claim(i)
		job.commit(i)
		floors[i].Call("insert", rig.Args{"text": title(i)})
	}
	return table{
		{fmt.Sprintf("Idle memory, median of %d", memoryProcesses), "gaffer RssAnon", "floor RssAnon", "ratio", "gaffer RSS", "floor RSS"},
		fresh,
		row("after a commit (floor: an insert)"),
	}
}

// resident returns the servers' median for one field of their status, in bytes.
func (b *bench) resident(servers []*rig.Session, field string) int64 {
	var sizes []int64
	for _, s := range servers {
		var kibibytes int64
		file := fmt.Sprintf("/proc/%d/status", s.Process.Pid)
		if _, err := fmt.Sscanf(procField(file, field), "%d kB", &kibibytes); err != nil {
			b.Fatalf("%s has no %s; this section needs Linux, so leave it out with -sections", file, field)
		}
		sizes = append(sizes, kibibytes*1024)
	}
	return median(sizes)
}
