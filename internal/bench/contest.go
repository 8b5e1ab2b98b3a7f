package main

import (
	"fmt"
	"math/rand/v2"
	"net"
	"os/exec"
	"slices"
	"time"
)

// A tracker is a task server with a project of its own. Tasks go by their numbers, as in [title].
type tracker interface {
	command() *exec.Cmd

	create(n int) call
	get(n int) call
	next() call
	// update changes the state of an open task.
	update(n int) call
	// list asks for so many tasks, where a server has pages, and otherwise for all.
	list(tasks int) call

	// plan files the first tasks of an empty project, and finish takes one to
	// its end, each in the fewest calls that the server allows.
	plan(c *client, tasks int)
	finish(c *client, n int)
}

// The places in a contest, which are also its columns.
const (
	ours = iota
	firstPeer
	secondPeer
	bare
)

// contestants returns gaffer, the peers and the floor, each with a fresh home and so many tasks.
func (b *bench) contestants(size int) []tracker {
	b.requireOffline()
	return []tracker{ours: b.newGaffer(size), firstPeer: b.newTaskMaster(size), secondPeer: b.newBacklog(size), bare: b.newFloor()}
}

// requireOffline keeps the peers' telemetry and updates from reaching anybody.
func (b *bench) requireOffline() {
	interfaces, err := net.Interfaces()
	b.must(err)
	for _, i := range interfaces {
		if i.Flags&(net.FlagUp|net.FlagLoopback) == net.FlagUp {
			b.Fatalf("the other servers run only without a network, and %s is up; use scripts/bench", i.Name)
		}
	}
}

func (b *bench) peerProgram(name string) string {
	program, err := exec.LookPath(name)
	if err != nil {
		b.Fatalf("%s is not installed; use scripts/bench", name)
	}
	return program
}

// race is [bench.interleave] for programs that do not depend on each other. The
// order is shuffled, so that none always runs in the wake of the same other. One
// that took long to warm up sits out most rounds.
func (b *bench) race(probes ...probe) []time.Duration {
	const long, every = 250 * time.Millisecond, 12
	order := rand.New(rand.NewPCG(1, 1))
	samples := make([][]time.Duration, len(probes))
	for round := range b.rounds + 1 {
		for _, i := range order.Perm(len(probes)) {
			if round == 0 || samples[i][0] < long || round%every == 1 {
				samples[i] = append(samples[i], probes[i](round))
			}
		}
	}
	return warmMedians(samples)
}

func contest(name string) table {
	return table{{name, "gaffer", "Task Master", "Backlog.md", "floor", "lead", "target", "result"}}
}

// noTarget is for a row that is only there to be seen.
const noTarget = 0

// lowest is a contest's row in which less is better. The lead is over the better peer.
func lowest[T ~int64](name string, format func(T) string, target float64, figures []T) []string {
	lead := float64(min(figures[firstPeer], figures[secondPeer])) / float64(figures[ours])
	return slices.Concat(cells(name, format, figures), judge(lead, target))
}

func cells[T any](name string, format func(T) string, figures []T) []string {
	row := make([]string, 1+bare+1)
	row[0] = name
	for i, figure := range figures {
		row[1+i] = format(figure)
	}
	return row
}

func judge(lead, target float64) []string {
	if target == noTarget {
		return []string{multiple(lead), "", ""}
	}
	return []string{multiple(lead), fmt.Sprintf("over %g×", target), verdict(lead > target)}
}

func verdict(met bool) string {
	if met {
		return "met"
	}
	return "**missed**"
}
