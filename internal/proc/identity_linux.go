package proc

import (
	"bytes"
	"os"
	"strconv"
)

const selfLink = "/proc/self/exe"

// startTime reads fields 3 (state) and 22 (start time) of proc_pid_stat(5).
// Field 2 is the program's name in brackets, and may hold anything.
func startTime(pid int) (string, bool) {
	stat, err := os.ReadFile("/proc/" + strconv.Itoa(pid) + "/stat")
	if err != nil {
		return "", false
	}
	fields := bytes.Fields(stat[bytes.LastIndexByte(stat, ')')+1:])
	if len(fields) < 20 || fields[0][0] == 'Z' {
		return "", false
	}
	return string(fields[19]), true
}
