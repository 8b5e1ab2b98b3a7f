package claude

import (
	"syscall"

	"golang.org/x/sys/unix"
)

// attributes cannot tie claude's life to gaffer's here; see [End].
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }

// processes skips those that end meanwhile.
func processes() (all []kin) {
	infos, _ := unix.SysctlKinfoProcSlice("kern.proc.all")
	for _, info := range infos {
		pid := int(info.Proc.P_pid)
		if session, err := unix.Getsid(pid); err == nil && pid != 0 {
			all = append(all, kin{pid, int(info.Eproc.Ppid), session})
		}
	}
	return all
}
