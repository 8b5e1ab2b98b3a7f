package proc

import (
	"fmt"
	"os"
	"os/exec"
	"slices"
	"syscall"
)

// guard starts a shell that kills cmd's process group once its input closes, which
// happens on dismissal and however this process dies. It rewrites cmd to name
// its group to that shell before it does anything else, so that it never runs unguarded.
func guard(cmd *exec.Cmd) (dismiss func(), err error) {
	program, err := exec.LookPath(cmd.Path)
	if err != nil {
		return nil, err
	}
	if program == selfLink { // which a shell would take for itself
		program = fmt.Sprintf("/proc/%d/exe", os.Getpid())
	}
	heard, told, err := os.Pipe()
	if err != nil {
		return nil, err
	}
	defer heard.Close()
	cmd.Path, cmd.ExtraFiles = "/bin/sh", []*os.File{told}
	// The close has an exec of its own, or macOS's bash 3.2 would leave the program a copy that keeps the pipe open.
	cmd.Args = slices.Concat([]string{cmd.Path, "-c", `echo $$ >&3 && exec 3>&- && exec "$0" "$@"`, program}, cmd.Args[1:])

	shell := exec.Command("/bin/sh", "-c", `read -r group || exit; read -r _; kill -s KILL -- "-$group"`) //nolint:noctx // it must outlive this process
	shell.Stdin, shell.Env, shell.SysProcAttr = heard, []string{}, &syscall.SysProcAttr{Setsid: true}
	dismiss = func() { _, _ = told.Close(), shell.Wait() } // usually there is nothing left to kill
	if err = shell.Start(); err != nil {
		dismiss()
	}
	return dismiss, err
}
