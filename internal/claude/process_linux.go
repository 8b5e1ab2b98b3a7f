package claude

import "syscall"

// attributes has claude end with gaffer. SIGTERM lets it end its shells first.
func attributes() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Setsid: true, Pdeathsig: syscall.SIGTERM}
}
