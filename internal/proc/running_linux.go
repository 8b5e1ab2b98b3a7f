package proc

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"golang.org/x/sys/unix"
)

func argsOf(pid int) []string {
	text, _ := os.ReadFile(fmt.Sprintf("/proc/%d/cmdline", pid)) // empty once the process has gone
	return splitAtNuls(text)
}

// describe leaves out what it may not read, as of another user's process.
func describe(pid int, args []string) Process {
	const tick = 10 * time.Millisecond // USER_HZ
	p := Process{ID: pid, Args: args}
	p.Dir, _ = os.Readlink(fmt.Sprintf("/proc/%d/cwd", pid))
	env, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	p.Env = splitAtNuls(env)
	started, _ := startTime(pid)
	var uptime unix.Timespec
	if ticks, err := strconv.Atoi(started); err == nil && unix.ClockGettime(unix.CLOCK_BOOTTIME, &uptime) == nil {
		p.Started = time.Now().Add(time.Duration(ticks)*tick - time.Duration(uptime.Nano()))
	}
	return p
}

// Opener returns the id of a process that has a file open, or 0. The path goes through no link.
func Opener(_ context.Context, path string) int {
	for _, k := range processes() {
		descriptors, _ := filepath.Glob(fmt.Sprintf("/proc/%d/fd/*", k.pid)) // the pattern is well formed
		for _, descriptor := range descriptors {
			if target, _ := os.Readlink(descriptor); target == path {
				return k.pid
			}
		}
	}
	return 0
}
