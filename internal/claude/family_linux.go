package claude

import (
	"bytes"
	"fmt"
	"os"
	"strconv"
	"syscall"
)

// attributes has claude end with gaffer. SIGTERM lets it end its shells first.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}

// processes reads fields 4 and 6 of proc_pid_stat(5), skipping those that end meanwhile.
func processes() (all []kin) {
	entries, _ := os.ReadDir("/proc")
	for _, entry := range entries {
		pid, err := strconv.Atoi(entry.Name())
		if err != nil {
			continue
		}
		stat, _ := os.ReadFile("/proc/" + entry.Name() + "/stat")
		p := kin{pid: pid}
		var state, group string
		if _, err := fmt.Sscan(string(stat[bytes.LastIndexByte(stat, ')')+1:]), &state, &p.parent, &group, &p.session); err == nil {
			all = append(all, p)
		}
	}
	return all
}
