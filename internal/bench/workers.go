package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/state"
)

const idleWatch = 10 * time.Second

// failingAgent stands in for claude, and frees its worker at once.
const failingAgent = "#!/bin/sh\ntest \"$1\" = --version && echo '2.1.328 (Claude Code)'\n"

// measureWorkers times a new task from the start of the call that files it to
// its claim, by the claim's own stamp. Then it watches the server do nothing.
func measureWorkers(b *bench) table {
	ctx, w := context.Background(), b.studio()
	w.Folder(w.Home).Write("agent", failingAgent)
	w.Folder(w.GafferHome).Write("config.toml", "[unattended]\nattempts = 1\n")
	other, tasks := w.Stdio(rig.Client{}), b.sizes[len(b.sizes)-1]
	other.Call("enqueue_task", rig.Args{"title": title(0)})
	b.copyTask(w, tasks-1)
	same := w.With("GAFFER_CLAUDE_BIN=" + filepath.Join(w.Home, "agent")).Serve().Connect(rig.Client{})
	db, err := state.Open(ctx, filepath.Join(w.GafferHome, "gaffer.db"))
	b.must(err)
	defer db.Close()

	var samples [2][]time.Duration
	claimed := func(i int, door rig.Door) probe {
		return func(round int) time.Duration {
			time.Sleep(100*time.Millisecond + rand.N(100*time.Millisecond)) // out of step with the workers' polling
			start := time.Now()
			id, _ := state.ParseTaskID(door.Call("enqueue_task", rig.Args{"title": title(round), "unattended": true}).Str("id"))
			samples[i] = append(samples[i], b.claimOf(db, id).CreatedAt.Local().Sub(start.Truncate(time.Millisecond)))
			return samples[i][round]
		}
	}
	medians := b.interleave(claimed(0, same), claimed(1, other))

	workers, err := db.Workers(ctx)
	var pid int
	if len(workers) == 1 {
		_, err = fmt.Sscanf(workers[0].Process, "%d", &pid)
	}
	if err != nil || pid == 0 {
		b.Fatalf("the server is not among the workers %v: %v", workers, err)
	}
	time.Sleep(idleTime)
	before := b.processorTime(pid)
	time.Sleep(idleWatch)
	share := 100 * (b.processorTime(pid) - before).Seconds() / idleWatch.Seconds()

	return table{
		{fmt.Sprintf("Idle workers, beside %d tasks that are not theirs", tasks), "median", "slowest"},
		{"until a claim, filed through the server", millis(medians[0]), millis(slices.Max(samples[0][1:]))},
		{"until a claim, filed by another process", millis(medians[1]), millis(slices.Max(samples[1][1:]))},
		{fmt.Sprintf("share of a core over %s", idleWatch), fmt.Sprintf("%.1f%%", share), ""},
	}
}

// claimOf waits until a worker has had a task and given it up, and returns its claim.
func (b *bench) claimOf(db *state.DB, id state.TaskID) state.Claim {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline); time.Sleep(50 * time.Millisecond) {
		if claim, err := db.LastClaim(context.Background(), id); err == nil && !claim.Live() {
			return claim
		}
	}
	b.Fatalf("no worker finished with %s; this section needs the sandbox, so see gaffer doctor", id)
	return state.Claim{}
}

// processorTime returns what a process has used, in user and system mode.
func (b *bench) processorTime(pid int) time.Duration {
	const tick, utime = 10 * time.Millisecond, 11 // as proc_pid_stat(5) has them, counting from after the name
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		b.Fatalf("%v; this section needs Linux, so leave it out with -sections", err)
	}
	fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
	user, _ := strconv.Atoi(fields[utime])
	system, _ := strconv.Atoi(fields[utime+1])
	return time.Duration(user+system) * tick
}
