package sandbox

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == RelayCommand {
		os.Exit(Relay(os.Args[2:]))
	}
	if len(os.Args) > 3 && os.Args[1] == confineCommand {
		os.Exit(confine(os.Args[2], os.Args[3:]))
	}
	os.Exit(m.Run())
}

// studio is a user's machine in small: a home with gaffer's state and two
// clients' code, and a policy for a worktree of the first.
type studio struct {
	*testing.T
	Policy
	home, repo string
}

func newStudio(t *testing.T) *studio {
	t.Helper()
	home := filepath.Join(t.TempDir(), "Ann's [home]")
	t.Setenv("HOME", home)
	t.Setenv("XDG_CONFIG_HOME", "")
	s := &studio{T: t, home: home, repo: home + "/gaffer/acme/shop"}
	s.Policy = Policy{
		Worktree: home + "/gaffer/worktrees/T1",
		GitDir:   s.repo + "/.git/worktrees/T1",
		Cache:    home + "/.gaffer/cache/shop",
		Hidden:   []string{home + "/.gaffer", home + "/gaffer"},
	}
	s.write(s.repo+"/app.txt", "one\n")
	s.git(s.repo, "init", "-q", "-b", "main")
	s.git(s.repo, "config", "user.name", `Ann "A" Lee`)
	s.git(s.repo, "config", "user.email", "ann@example.com")
	s.git(s.repo, "add", ".")
	s.git(s.repo, "commit", "-qm", "First")
	s.git(s.repo, "worktree", "add", "-q", "-b", "task", s.Worktree)
	return s
}

func (s *studio) must(err error) {
	s.Helper()
	if err != nil {
		s.Fatal(err)
	}
}

func (s *studio) write(path, text string) {
	s.Helper()
	s.must(os.MkdirAll(filepath.Dir(path), 0o700))
	s.must(os.WriteFile(path, []byte(text), 0o700))
}

func (s *studio) git(dir string, args ...string) string {
	s.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + s.home, "GIT_OPTIONAL_LOCKS=0"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		s.Fatalf("git %v: %v: %s", args, err, out)
	}
	return string(out)
}

type outcome struct {
	exit    int
	output  string
	refused []string
}

func (s *studio) run(c proc.Command) outcome {
	s.Helper()
	var output bytes.Buffer
	c.Stdout, c.Stderr, c.Timeout = &output, &output, 3*time.Minute
	exit, refused, err := Run(s.Context(), s.Policy, c)
	if err != nil {
		s.Fatalf("%q: %v\n%s", c.Args, err, &output)
	}
	return outcome{exit, strings.TrimSpace(output.String()), refused}
}

// sh runs a script, with args as $1 and on.
func (s *studio) sh(script string, args ...string) outcome {
	s.Helper()
	return s.run(proc.Command{Args: append([]string{"bash", "-ec", script, "bash"}, args...)})
}

func (s *studio) expect(want, script string, args ...string) {
	s.Helper()
	if got := s.sh(script, args...); got.exit != 0 || got.output != want {
		s.Errorf("%s %q\nexit %d, output %q\nwant 0 and %q", script, args, got.exit, got.output, want)
	}
}

func (s *studio) expectFailure(script string) {
	s.Helper()
	if got := s.sh(script); got.exit == 0 {
		s.Errorf("%s succeeded: %s", script, got.output)
	}
}
