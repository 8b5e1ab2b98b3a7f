package main

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const project = "acme/shop"

type settings struct {
	rounds int
	sizes  []int
	files  []int
}

// A bench is one section's run. It is the rig's [rig.T], so sections drive
// gaffer as the end-to-end tests do, and a refused call ends the run.
type bench struct {
	settings
	cleanups []func()
	err      error
}

func (b *bench) Helper()          {}
func (b *bench) Cleanup(f func()) { b.cleanups = append(b.cleanups, f) }

func (b *bench) Fatalf(format string, args ...any) {
	b.err = fmt.Errorf(format, args...)
	runtime.Goexit()
}

// run measures the section in a goroutine of its own, which Fatalf can end.
func (s section) run(settings settings) (table, error) {
	b := &bench{settings: settings}
	var result table
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer func() {
			for _, cleanup := range slices.Backward(b.cleanups) {
				cleanup()
			}
		}()
		result = s.measure(b)
	}()
	<-done
	return result, b.err
}

// studio makes a world whose one project is ready for work.
func (b *bench) studio() *rig.World {
	w := rig.New(b)
	w.Onboard(w.CLI(), project, w.Repo("shop"), "true")
	return w
}

func (b *bench) startFloor(w *rig.World) *rig.Session {
	return w.Connect(rig.Client{}, w.Command(rig.Build(b, "./internal/bench/floor")))
}

func (b *bench) listTools(s *rig.Session) {
	if _, err := s.MCP.ListTools(context.Background(), nil); err != nil {
		b.Fatalf("tools/list: %v", err)
	}
}

// A probe takes one sample.
type probe func(round int) time.Duration

// timed is the probe that times all of work.
func timed(work func(round int)) probe {
	return func(round int) time.Duration {
		start := time.Now()
		work(round)
		return time.Since(start)
	}
}

// interleave runs the probes in turn, so that a busy moment slows them all
// alike, and returns each one's median. Round 0 warms up and is not counted.
func (b *bench) interleave(probes ...probe) []time.Duration {
	samples := make([][]time.Duration, len(probes))
	for round := range b.rounds + 1 {
		for i, probe := range probes {
			samples[i] = append(samples[i], probe(round))
		}
	}
	medians := make([]time.Duration, len(probes))
	for i := range probes {
		medians[i] = median(samples[i][1:])
	}
	return medians
}

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
