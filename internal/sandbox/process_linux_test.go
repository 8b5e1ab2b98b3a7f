package sandbox

import (
	"bufio"
	"context"
	"crypto/rand"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAvailable(t *testing.T) {
	if err := Available(t.Context()); err != nil {
		t.Fatal(err)
	}
	s := newStudio(t)
	t.Setenv("PATH", t.TempDir())
	if err := Available(t.Context()); err == nil || !strings.Contains(err.Error(), "install bubblewrap") {
		t.Errorf("with no bubblewrap: %v", err)
	}
	s.write(os.Getenv("PATH")+"/bwrap", "#!/bin/sh\necho 'bwrap: setting up uid map: Permission denied' >&2; exit 1\n")
	if err := Available(t.Context()); err == nil || !strings.Contains(err.Error(), "uid map: Permission denied; bubblewrap needs user namespaces") {
		t.Errorf("with a bubblewrap that may not run: %v", err)
	}
}

func TestEverydayCommandsRun(t *testing.T) {
	rig.Broad(t)
	home := os.Getenv("HOME")
	s := newStudio(t)
	t.Setenv("HOME", home) // for the toolchains that are installed there
	s.Env = []string{"PATH=" + os.Getenv("PATH")}
	s.write(s.Worktree+"/Makefile", "all:\n\t@echo made\n")
	s.write(s.Worktree+"/go.mod", "module shop\n")
	s.write(s.Worktree+"/shop_test.go", "package shop\nimport \"testing\"\nfunc TestShop(t *testing.T) { t.TempDir() }\n")
	s.expect("123", `for n in 1 2 3; do printf $n; done`)
	s.expect("made", `make`)
	s.expect("ok", `go test -vet=off ./... | cut -c1-2; test -d "$1/go-build"`, s.Cache)
	s.expect("42", `node -p '6*7'`)
	python, err := exec.Command("python3", "--version").Output()
	s.must(err)
	s.expect(strings.TrimSpace(string(python)), `python3 --version`)
}

func TestTheCommandIsRunAsGiven(t *testing.T) {
	s := newStudio(t)
	s.write(s.Worktree+"/sub/script", `cat; echo "$1|$2|${PWD##*/}"; exit 7`)
	got := s.run(proc.Command{Args: []string{"./script", "--a b", "$HOME"}, Dir: s.Worktree + "/sub", Stdin: strings.NewReader("in|")})
	if got.exit != 7 || got.output != "in|--a b|$HOME|sub" {
		t.Errorf("got %+v", got)
	}
	if got := s.run(proc.Command{Args: []string{"no-such-program"}}); got.exit != 127 || !strings.Contains(got.output, "no-such-program") {
		t.Errorf("a missing program: %+v", got)
	}
	if _, _, err := Run(t.Context(), s.Policy, proc.Command{Args: []string{"true"}, Dir: s.repo + "/gone", Timeout: time.Minute}); err == nil {
		t.Error("a sandbox that did not start passed for a failed command")
	}
}

func TestNoSecretSettingGetsIn(t *testing.T) {
	s := newStudio(t)
	t.Setenv("UNLISTED", "hush")
	t.Setenv("GOPROXY", "https://ann:hush@mirror.example/go")
	t.Setenv("npm_config_registry", "")
	s.write(s.home+"/.npmrc", "registry = https://mirror.example/npm/\r\n//mirror.example/:_authToken=hush\r\n")
	s.Env = []string{"NODE_ENV=test", "GITHUB_TOKEN=hush", "npm_config__authToken=hush", "AWS_SECRET_ACCESS_KEY=hush", "ALL_PROXY=hush"}
	got := s.run(proc.Command{Args: []string{"sh", "-c", "cat /proc/[0-9]*/environ /proc/[0-9]*/cmdline"}, Env: []string{"ANTHROPIC_API_KEY=hush", "GIT_AUTHOR_NAME=Ann"}})
	if strings.Contains(got.output, "hush") {
		t.Errorf("a secret got in: %q", got.output)
	}
	for _, want := range []string{"NODE_ENV=test", "GIT_AUTHOR_NAME=Ann", "GOPROXY=https://mirror.example/go", "npm_config_registry=https://mirror.example/npm/"} {
		if !strings.Contains(got.output, want+"\x00") {
			t.Errorf("%s is missing", want)
		}
	}
}

// daemon starts a process named $1 that leaves the group and ignores requests to end.
const daemon = `trap '' TERM HUP; setsid bash -c 'touch started; exec -a "$0" sleep 600' "$1" >/dev/null 2>&1 &
until [ -e started ]; do sleep 0.01; done; echo started;`

func expectGone(t *testing.T, name string) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	err := proc.Await(ctx, nil, func() (bool, error) {
		all, err := filepath.Glob("/proc/[0-9]*/cmdline")
		for _, path := range all {
			if line, _ := os.ReadFile(path); strings.Contains(string(line), name) {
				return false, nil
			}
		}
		return true, err
	})
	if err != nil {
		t.Errorf("a process was left: %v", err)
	}
}

func TestABackgroundProcessEndsWithItsCommand(t *testing.T) {
	name := rand.Text()
	newStudio(t).expect("started", daemon, name)
	expectGone(t, name)
}

func TestATimeOutLeavesNoProcess(t *testing.T) {
	s, name := newStudio(t), rand.Text()
	var output strings.Builder
	_, _, err := Run(t.Context(), s.Policy, proc.Command{Args: []string{"bash", "-c", daemon + "sleep 600", "bash", name}, Stdout: &output, Timeout: 3 * time.Second})
	if err == nil || !strings.Contains(err.Error(), "timed out") || output.String() != "started\n" {
		t.Errorf("got %v, and output %q", err, &output)
	}
	expectGone(t, name)
}

func TestAKilledGafferLeavesNoProcess(t *testing.T) {
	s, name := newStudio(t), rand.Text()
	policy, err := json.Marshal(s.Policy)
	s.must(err)
	script := "{ " + daemon + " } >/dev/null; grep -Pom1 'gaffer-sandbox-\\K[0-9]+' /proc/self/mountinfo; sleep 600"
	gaffer := exec.Command(os.Args[0], confineCommand, string(policy), "bash", "-c", script, "bash", name)
	output, err := gaffer.StdoutPipe()
	s.must(err)
	s.must(gaffer.Start())
	scratch, err := bufio.NewReader(output).ReadString('\n')
	s.must(gaffer.Process.Kill())
	_ = gaffer.Wait()
	s.must(err)
	expectGone(t, name)
	s.must(os.RemoveAll(scratchRoot + "/gaffer-sandbox-" + strings.TrimSpace(scratch)))
}

// confineCommand makes the test program act as a gaffer that was handed a policy and a command.
const confineCommand = "confine"

func confine(policy string, args []string) int {
	var p Policy
	if err := json.Unmarshal([]byte(policy), &p); err != nil {
		return complain(2, err)
	}
	exit, _, err := Run(context.Background(), p, proc.Command{Args: args, Stdout: os.Stdout, Stderr: os.Stderr, Timeout: time.Minute})
	if err != nil {
		return complain(2, err)
	}
	return exit
}
