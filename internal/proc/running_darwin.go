package proc

import (
	"context"
	"fmt"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// argsOf returns the arguments with the environment after them. A count of four bytes and the program's path come first.
func argsOf(pid int) []string {
	text, _ := unix.SysctlRaw("kern.procargs2", pid) // empty for another user's process
	words := splitAtNuls(text[min(4, len(text)):])
	return words[min(1, len(words)):]
}

func describe(pid int, args []string) Process {
	p := Process{ID: pid, Args: args, Env: args}
	if info, err := unix.SysctlKinfoProc("kern.proc.pid", pid); err == nil {
		p.Started = time.Unix(info.Proc.P_starttime.Unix())
	}
	return p
}

// Opener returns the id of a process that has a file open, or 0. The path goes through no link.
func Opener(ctx context.Context, path string) (pid int) {
	var ids strings.Builder
	_, _ = Command{Args: []string{"/usr/sbin/lsof", "-t", "--", path}, Stdout: &ids, Timeout: time.Minute}.Run(ctx) // it fails if there is none
	_, _ = fmt.Sscan(ids.String(), &pid)
	return pid
}
