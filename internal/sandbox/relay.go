package sandbox

import (
	"errors"
	"fmt"
	"net"
	"os"
	"os/exec"
	"strings"
	"syscall"
)

// RelayCommand is the hidden sub-command by which the sandbox starts the
// running program inside itself. It must call [Relay], and parse no flags.
const RelayCommand = "sandbox-relay"

// Relay is the first thing to run in a sandbox, and takes the arguments after
// [RelayCommand]. It opens the proxy's port and the forwarded ones on the
// sandbox's loopback, hands them out over a Unix socket, and becomes the
// confined command. It returns only on failure, which it has printed, with the
// code to exit with.
func Relay(args []string) (exit int) {
	if len(args) < 3 {
		return complain(2, errors.New(RelayCommand+" is for gaffer's own use"))
	}
	socket, addresses, command := args[0], strings.Fields(args[1]), args[2:]
	if err := handOver(socket, addresses); err != nil {
		return complain(1, err)
	}
	program, err := exec.LookPath(command[0])
	if err != nil && !errors.Is(err, exec.ErrDot) {
		return complain(127, fmt.Errorf("%w; if it is installed, make its folder readable in the sandbox", err))
	}
	err = syscall.Exec(program, command, os.Environ())
	if errors.Is(err, syscall.ENOEXEC) { // as git does for a hook with no #! line
		err = syscall.Exec("/bin/sh", append([]string{"sh", program}, command[1:]...), os.Environ())
	}
	return complain(126, fmt.Errorf("%s: %w", program, err))
}

func complain(exit int, err error) int {
	fmt.Fprintln(os.Stderr, "gaffer:", err)
	return exit
}

func handOver(socket string, addresses []string) error {
	var descriptors []int
	for _, address := range addresses {
		listener, err := net.Listen("tcp", address)
		if err != nil {
			return err
		}
		defer listener.Close()
		file, err := listener.(*net.TCPListener).File()
		if err != nil {
			return err
		}
		defer file.Close()
		descriptors = append(descriptors, int(file.Fd()))
	}
	out, err := syscall.Socket(syscall.AF_UNIX, syscall.SOCK_DGRAM, 0)
	if err != nil {
		return err
	}
	defer syscall.Close(out)
	return syscall.Sendmsg(out, []byte{0}, syscall.UnixRights(descriptors...), &syscall.SockaddrUnix{Name: socket}, 0)
}
