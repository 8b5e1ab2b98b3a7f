// Package proc starts child processes, tells whether a process still lives,
// and lets processes take turns.
package proc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"syscall"
	"time"
)

// grace is how long a process has to end by itself once it has been asked to.
const grace = 2 * time.Second

// Command is a child process, which runs in a session of its own: it has no
// terminal to prompt on, and its whole group can be ended.
type Command struct {
	Args []string
	Dir  string
	// Env is the whole environment. Nothing is inherited.
	Env            []string
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Timeout        time.Duration
	// Sweep ends whatever the command leaves running when it exits, and all of it if this process is killed.
	Sweep bool
	// NeverPrompts spares the command a session, which takes time to make. It still has a group of its own.
	NeverPrompts bool
}

// Run waits for the command and returns its exit code. The error is for a
// command that did not start, timed out or was cancelled.
func (c Command) Run(ctx context.Context) (int, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.Timeout, fmt.Errorf("timed out after %s", c.Timeout))
	defer cancel()

	cmd := exec.CommandContext(ctx, c.Args[0], c.Args[1:]...)
	cmd.Dir, cmd.Env = c.Dir, append([]string{}, c.Env...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = c.Stdin, c.Stdout, c.Stderr
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: !c.NeverPrompts, Setpgid: c.NeverPrompts}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGTERM) }
	cmd.WaitDelay = grace
	if c.Sweep {
		dismiss, err := guard(cmd)
		if err != nil {
			return -1, err
		}
		defer dismiss()
	}
	if err := cmd.Start(); err != nil {
		return -1, err
	}
	err := cmd.Wait()
	if ctx.Err() != nil {
		_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // usually there is nothing left
	}
	var exit *exec.ExitError
	switch {
	case ctx.Err() != nil:
		return -1, context.Cause(ctx)
	case errors.As(err, &exit), errors.Is(err, exec.ErrWaitDelay):
		return cmd.ProcessState.ExitCode(), nil
	}
	return 0, err
}

// Self returns the path of the running program, for starting more of it.
// Unlike the installed file, it survives an upgrade where the system allows.
func Self() (string, error) {
	if selfLink != "" {
		return selfLink, nil
	}
	return os.Executable()
}
