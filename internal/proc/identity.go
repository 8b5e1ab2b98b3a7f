package proc

import (
	"fmt"
	"strconv"
	"strings"
	"syscall"
)

// Identify names a living process by its id and start time, so that the name
// never comes to mean a later process. It is empty for a dead one.
func Identify(pid int) string {
	started, ok := startTime(pid)
	if !ok {
		return ""
	}
	return fmt.Sprintf("%d@%s", pid, started)
}

// Alive reports whether the process that [Identify] named still runs.
func Alive(identity string) bool {
	return identity != "" && Identify(pidOf(identity)) == identity
}

// Stop asks the named process to end, if it still runs.
func Stop(identity string) {
	if Alive(identity) {
		_ = syscall.Kill(pidOf(identity), syscall.SIGTERM) // it may just have ended
	}
}

func pidOf(identity string) int {
	number, _, _ := strings.Cut(identity, "@")
	pid, _ := strconv.Atoi(number)
	return pid
}
