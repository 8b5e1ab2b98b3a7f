package claude

import "syscall"

// attributes cannot tie claude's life to gaffer's here; see [proc.KillFamily].
func attributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Setsid: true} }
