package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// vitals is one sample of a server at rest, in the order of [vitalMargins].
type vitals [6]int

const vitalsHeading = "   time  RssAnon KiB   C heap KiB   goroutines  descriptors     children      WAL KiB"

// vitalMargins says how far each figure's median may rise from the fourth tenth of a soak to the last.
// Some fifty rounds pass before the heaps and the WAL have met their busiest moment.
// RssAnon swings by megabytes with the garbage collector, so SQLite's share of it is also judged alone.
var vitalMargins = [len(vitals{})]struct {
	name string
	rise int
}{
	{"RssAnon in KiB", 1280}, {"the C heap in KiB", 768},
	{"goroutines", 4}, {"descriptors", 2}, {"child processes", 0}, {"the WAL in KiB", 1024},
}

func (v vitals) String() string {
	return fmt.Sprintf("%12d %12d %12d %12d %12d %12d", v[0], v[1], v[2], v[3], v[4], v[5])
}

func (s *soak) vitals() vitals {
	s.t.Helper()
	process := fmt.Sprint("/proc/", serverID(s.t, s.World))
	_, metrics := s.api.send("GET /metrics", "")
	children := 0
	for _, thread := range succeeded(filepath.Glob(process + "/task/*/children")) {
		ids, _ := os.ReadFile(thread) // a thread may end meanwhile
		children += len(strings.Fields(string(ids)))
	}
	heap := 0
	for _, mapping := range strings.Split(string(succeeded(os.ReadFile(process+"/smaps"))), "[heap]")[1:] {
		heap += numberAfter("Anonymous:", mapping)
	}
	return vitals{
		numberAfter("RssAnon:", string(succeeded(os.ReadFile(process+"/status")))),
		heap,
		numberAfter("\ngaffer_goroutines", metrics),
		len(succeeded(os.ReadDir(process + "/fd"))),
		children,
		int(succeeded(os.Stat(filepath.Join(s.GafferHome, "gaffer.db-wal"))).Size() >> 10),
	}
}

func numberAfter(label, text string) int {
	_, rest, _ := strings.Cut(text, label)
	return succeeded(strconv.Atoi(strings.Fields(rest)[0]))
}

func wantFlat(t *testing.T, samples []vitals) {
	t.Helper()
	tenth := len(samples) / 10
	if tenth < 3 {
		t.Fatalf("%d rounds are too few to compare; give a longer -soak or a shorter -soak-pace", len(samples))
	}
	for i, margin := range vitalMargins {
		var figures []int
		for _, sample := range samples {
			figures = append(figures, sample[i])
		}
		median := func(figures []int) int { return slices.Sorted(slices.Values(figures))[len(figures)/2] }
		early, late := median(figures[3*tenth:4*tenth]), median(figures[len(figures)-tenth:])
		t.Logf("%s: %d early, %d late, %d at most", margin.name, early, late, slices.Max(figures))
		if late > early+margin.rise {
			t.Errorf("%s rose by more than %d", margin.name, margin.rise)
		}
	}
}
