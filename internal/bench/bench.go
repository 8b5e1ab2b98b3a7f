package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const project = "acme/shop"

type settings struct {
	rounds int
	sizes  []int
	files  []int
}

// A bench is one run. It is the rig's [rig.T], so sections drive gaffer as the
// end-to-end tests do, and a refused call ends the section.
type bench struct {
	settings
	shared map[int]gafferTracker // by length of queue
	// What to undo at the end of the section, and of the run.
	cleanups, lastCleanups []func()
	err                    error
}

func (b *bench) Helper()          {}
func (b *bench) Cleanup(f func()) { b.cleanups = append(b.cleanups, f) }

func (b *bench) Fatalf(format string, args ...any) {
	b.err = fmt.Errorf(format, args...)
	runtime.Goexit()
}

func (b *bench) must(err error) {
	if err != nil {
		b.Fatalf("%v", err)
	}
}

// forTheRun keeps what build makes past the end of the section.
func (b *bench) forTheRun(build func()) {
	before := len(b.cleanups)
	build()
	b.cleanups, b.lastCleanups = b.cleanups[:before], append(b.lastCleanups, b.cleanups[before:]...)
}

// run measures a section in a goroutine of its own, which Fatalf can end.
func (b *bench) run(s section) (result table, err error) {
	b.cleanups, b.err = nil, nil
	var measuring sync.WaitGroup
	measuring.Go(func() {
		defer func() { undo(b.cleanups) }()
		result = s.measure(b)
	})
	measuring.Wait()
	return result, b.err
}

func undo(cleanups []func()) {
	for _, cleanup := range slices.Backward(cleanups) {
		cleanup()
	}
}

// studio makes a world whose one project is ready for work.
func (b *bench) studio() *rig.World {
	w := rig.New(b)
	w.Onboard(w.CLI(), project, w.Repo("shop"), "true")
	return w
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
	return warmMedians(samples)
}

func warmMedians(samples [][]time.Duration) (medians []time.Duration) {
	for _, ofOne := range samples {
		medians = append(medians, median(ofOne[1:]))
	}
	return medians
}

func median[T cmp.Ordered](samples []T) T {
	return slices.Sorted(slices.Values(samples))[len(samples)/2]
}
