package claude

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// ErrNotInstalled is from [Find], when no setting names the program and it is in none of the usual places.
var ErrNotInstalled = errors.New("there is no claude on the PATH; install Claude Code, or set GAFFER_CLAUDE_BIN to its program")

// Find returns the full path of the user's claude program.
func Find() (string, error) {
	named := os.Getenv("GAFFER_CLAUDE_BIN")
	path, err := exec.LookPath(cmp.Or(named, "claude"))
	if err != nil && named != "" {
		return "", fmt.Errorf("GAFFER_CLAUDE_BIN is %s, which is not a program; correct or unset it", named)
	}
	if home, _ := os.UserHomeDir(); err != nil {
		// Claude Desktop and service managers give a PATH without the folder that claude installs itself in.
		if path, err = exec.LookPath(filepath.Join(home, ".local", "bin", "claude")); err != nil {
			return "", ErrNotInstalled
		}
	}
	return filepath.Abs(path)
}

// Version asks the program for its version, such as 2.1.328.
func Version(ctx context.Context, binary string) (string, error) {
	out := proc.Tail{Most: keptError}
	code, err := proc.Command{
		Args: []string{binary, "--version"}, Env: list(proc.Pick(os.Environ(), basics)),
		Stdout: &out, Stderr: &out, Timeout: 30 * time.Second, Sweep: true,
	}.Run(ctx)
	if err != nil {
		return "", cannotRun(binary, err)
	}
	version := regexp.MustCompile(`\d+\.\d+\.\d+\S*`).FindString(out.String())
	if code != 0 || version == "" {
		return "", cannotRun(binary, fmt.Errorf("--version gave exit code %d and %s", code, cmp.Or(out.String(), "no output")))
	}
	return version, nil
}

func cannotRun(binary string, cause error) error {
	return fmt.Errorf("cannot run %s as Claude Code: %w; install it, or set GAFFER_CLAUDE_BIN to its path", binary, cause)
}
