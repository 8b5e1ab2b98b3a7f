package runner

import (
	"os/exec"
	"runtime"
)

// keepAwake stops the machine from sleeping until release is called or gaffer
// dies, either of which ends the input of the cat that holds the inhibition.
func keepAwake() (release func()) {
	args := []string{"systemd-inhibit", "--what=idle:sleep", "--who=gaffer", "--why=An agent is at work", "cat"}
	if runtime.GOOS == "darwin" {
		args = []string{"caffeinate", "-i", "cat"}
	}
	inhibitor := exec.Command(args[0], args[1:]...) //nolint:noctx // its input ends it
	input, err := inhibitor.StdinPipe()
	if err != nil || inhibitor.Start() != nil {
		return func() {} // a machine without the program is a server, and does not sleep
	}
	return func() {
		_ = input.Close()
		_ = inhibitor.Wait()
	}
}
