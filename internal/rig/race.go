package rig

import (
	"os"
	"path/filepath"
	"runtime/debug"
	"slices"
)

// raceFlags returns what gives a program the race detector, if the running test has it.
func raceFlags() []string {
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		return []string{"-race"}
	}
	return nil
}

// watchForRaces fails the test if any program in the world reports a race. The reports go to
// files in dir, since nobody reads the output or the exit code of a detached or killed process.
func (w *World) watchForRaces(dir string) {
	if raceFlags() == nil {
		return
	}
	prefix := filepath.Join(dir, "race")
	// A process in the sandbox cannot write there, so it must end instead, which fails its command.
	w.env = append(w.env, "GORACE=atexit_sleep_ms=0 halt_on_error=1 log_path="+prefix)
	w.t.Cleanup(func() {
		if reports, _ := filepath.Glob(prefix + ".*"); len(reports) > 0 {
			report, err := os.ReadFile(reports[0])
			check(w.t, err)
			w.t.Fatalf("%d of the test's programs raced:\n%s", len(reports), report)
		}
	})
}
