package main

import (
	"cmp"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	// tourRounds is few, because one round is every operation on every home.
	tourRounds = 3
	worstShown = 3
)

var (
	everyOperation = flag.Bool("all", false, "in the shapes section, print every operation and not only the worst")
	chosenShapes   = flag.String("shapes", "", "in the shapes section, only the shapes whose names have one of these `words`, with commas")
)

// An errand is an operation: one thing that a user can have gaffer do. It fails the run unless the answer is right.
type errand struct {
	name string
	do   func(h *home)
	// before, if it is set, is not timed.
	before func(h *home)
	// request is the method and path that it asks for, if it is there to time a route.
	request string
}

// A timing is an operation on the small home, and on a large one.
type timing struct {
	name         string
	small, large time.Duration
}

func (t timing) growth() float64 { return float64(t.large) / float64(t.small) }

// measureShapes times each operation on a small home and on large ones of awkward shapes, and shows those that grew most.
func measureShapes(b *bench) table {
	chosen := slices.DeleteFunc(shapes(), func(s shape) bool {
		return !slices.ContainsFunc(strings.Split(*chosenShapes, ","), func(word string) bool { return strings.Contains(s.name, word) })
	})
	outside := b.newOutside()
	homes := []*home{b.newHome(shape{fill: func(*home) {}}, outside)}
	daily, whole, homeless := dailyOperations(), slices.Concat(wholeOperations(), agentOperations(), serviceOperations()), setupOperations()
	homes[0].wantEveryDoor(slices.Concat(daily, whole, homeless))
	for _, s := range chosen {
		fmt.Fprintln(os.Stderr, "seeding", s.name)
		homes = append(homes, b.newHome(s, outside))
	}

	few := *b
	few.rounds = min(b.rounds, tourRounds)
	dailyTimes := few.interleave(probesOf(daily, homes)...)
	var wholeTimes []time.Duration
	for _, once := range probesOf(whole, homes) {
		wholeTimes = append(wholeTimes, once(0))
	}
	homelessTimes := few.interleave(probesOf(homeless, homes[:1])...)
	b.must(outside.complaints())

	result := table{{"Home", fmt.Sprintf("Worst of %d daily operations, and of %d that run once", len(daily), len(whole)), "small", "large", "ratio"}}
	for i, s := range chosen {
		days, wholes := ranked(daily, dailyTimes, i+1), ranked(whole, wholeTimes, i+1)
		shown := slices.Concat(days[:worstShown], wholes[:1])
		if *everyOperation {
			shown = slices.Concat(days, wholes)
		}
		middle := days[len(days)/2]
		result = append(result, []string{s.name, "the median operation", "", "", ratio(middle.large, middle.small)})
		for _, t := range shown {
			result = append(result, []string{"", t.name, millis(t.small), millis(t.large), ratio(t.large, t.small)})
		}
	}
	result = append(result, []string{"any", "commands that open no database", "", "", ""})
	for i, op := range homeless {
		result = append(result, []string{"", op.name, millis(homelessTimes[i]), "", ""})
	}
	return result
}

// probesOf takes each operation through all the homes before the next.
func probesOf(operations []errand, homes []*home) (probes []probe) {
	for _, op := range operations {
		for _, h := range homes {
			probes = append(probes, func(round int) time.Duration {
				if h.serial++; op.before != nil {
					op.before(h)
				}
				return timed(func(int) { op.do(h) })(round)
			})
		}
	}
	return probes
}

// ranked picks one large home out of the times of [probesOf], with what grew most first.
func ranked(operations []errand, times []time.Duration, large int) (timings []timing) {
	homes := len(times) / len(operations)
	for i, op := range operations {
		timings = append(timings, timing{op.name, times[i*homes], times[i*homes+large]})
	}
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.growth(), a.growth()) })
	return timings
}
