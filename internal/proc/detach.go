package proc

import (
	"os/exec"
	"syscall"
)

// Detach starts a command in a session of its own, so that it outlives this process.
// It returns what [Identify] calls it, and a channel that closes when it exits.
func Detach(cmd *exec.Cmd) (identity string, exited <-chan struct{}, err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Start(); err != nil {
		return "", nil, err
	}
	identity, done := Identify(cmd.Process.Pid), make(chan struct{})
	go func() {
		_ = cmd.Wait() // such a process records for itself how it went
		close(done)
	}()
	return identity, done, nil
}
