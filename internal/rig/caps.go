package rig

import (
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"
)

// What a process may use in a test of limits. The kernel ends it at either, however busy the machine is.
const (
	CappedMemory  = 512 << 20
	CappedSeconds = 10
)

// Caps returns the arguments with which prlimit runs a command under the caps.
func Caps(command ...string) []string {
	return append([]string{fmt.Sprint("--data=", CappedMemory), fmt.Sprint("--cpu=", CappedSeconds), "--core=0"}, command...)
}

// UnderCaps runs all of a top-level test in a process of its own, under the caps. It is for a limit that
// no door reaches in time. Off Linux, or with the race detector's vast address space, there are no caps.
func UnderCaps(t *testing.T, test func(*testing.T)) {
	t.Helper()
	var seconds syscall.Rlimit
	check(t, syscall.Getrlimit(syscall.RLIMIT_CPU, &seconds))
	if seconds.Max == CappedSeconds || runtime.GOOS != "linux" || raceFlags() != nil {
		test(t)
		return
	}
	self, err := os.Executable()
	check(t, err)
	out, err := exec.CommandContext(t.Context(), "prlimit", Caps(self, "-test.v", "-test.run=^"+t.Name()+"$")...).CombinedOutput()
	if err != nil || !strings.Contains(string(out), "--- PASS: "+t.Name()+" ") {
		t.Fatalf("under the caps: %v\n%.4000s", err, out)
	}
}
