package e2e

import (
	"bufio"
	"io"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/creack/pty"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// terminal is gaffer running before a person. It fails the test if gaffer hangs.
type terminal struct {
	*os.File
	t      *testing.T
	cmd    *exec.Cmd
	output *bufio.Reader
}

func openTerminal(t *testing.T, w *rig.World, words ...string) terminal {
	t.Helper()
	cmd := w.Command(rig.Gaffer(t), words...)
	file := succeeded(pty.StartWithSize(cmd, &pty.Winsize{Cols: 200, Rows: 50}))
	watchdog := time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() })
	t.Cleanup(func() {
		if !watchdog.Stop() {
			t.Errorf("%s still ran after a minute", cmd)
		}
		_ = file.Close()
	})
	return terminal{file, t, cmd, bufio.NewReader(file)}
}

// until returns what is shown next, up to the end of the prompt.
func (t terminal) until(prompt string) (screen string) {
	t.t.Helper()
	for !strings.HasSuffix(screen, prompt) {
		more, err := t.output.ReadString(prompt[len(prompt)-1])
		if screen += more; err != nil {
			t.t.Fatalf("%q never came:\n%s", prompt, screen)
		}
	}
	return screen
}

// end returns the rest of what is shown, and the exit code.
func (t terminal) end() rig.Output {
	rest, _ := io.ReadAll(t.output) // a terminal ends with an error once its program has gone
	_ = t.cmd.Wait()                // the exit code tells
	return rig.Output{Stdout: string(rest), Code: t.cmd.ProcessState.ExitCode()}
}
