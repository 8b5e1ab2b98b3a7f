package proc

import (
	"bytes"
	"os"
	"strconv"
	"strings"
)

const selfLink = "/proc/self/exe"

func startTime(pid int) (string, bool) {
	s, ok := readStat(pid)
	return s.started, ok && !s.zombie
}

type stat struct {
	kin
	zombie  bool
	started string
}

// readStat reads fields 3 (state), 4 (parent), 6 (session) and 22 (start time) of
// proc_pid_stat(5). Field 2 is the program's name in brackets, and may hold anything.
func readStat(pid int) (s stat, ok bool) {
	text, _ := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat") // empty once the process has gone
	fields := strings.Fields(string(text[bytes.LastIndexByte(text, ')')+1:]))
	if len(fields) < 20 {
		return s, false
	}
	parent, _ := strconv.Atoi(fields[1])
	session, _ := strconv.Atoi(fields[3])
	return stat{kin{pid, parent, session}, fields[0] == "Z", fields[19]}, true
}
