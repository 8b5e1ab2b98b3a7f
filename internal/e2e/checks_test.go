package e2e

import (
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestPassesAreCachedAndFailuresNever(t *testing.T) {
	t.Parallel()
	s := openShop(t, `cat "$HOME/service"`)
	run := args{"gate": "checks", "task": s.claim(args{"title": "Cart"}).id}
	wantField(t, s.Call("run_gate", run).Want("status", "failed"), "why", "service")
	s.Folder(s.Home).Write("service", "up\n")
	s.Call("run_gate", run).Want("status", "passed").Want("cached", "false")
	s.Call("run_gate", run).Want("cached", "true")
	run["force"] = true
	s.Call("run_gate", run).Want("cached", "false")
}

func TestChecksThatChangeFilesOrHangFail(t *testing.T) {
	t.Parallel()
	s := openShop(t, "test ! -e restless || echo more >>restless")
	s.configure("[[checks]]\nrun = 'test ! -e slow || sleep 60'\ntimeout = '1s'")
	task := s.claim(args{"title": "Cart"})
	task.Write("restless", "1\n")
	s.cannotCommit(task, "files changed while the checks ran", "restless")
	task.Git("clean", "-f")
	task.Write("slow", "1\n")
	s.cannotCommit(task, "timed out after 1s")
}

func TestWhatACheckLeavesRunningIsEnded(t *testing.T) {
	t.Parallel()
	s := openShop(t, `sleep 600 >/dev/null 2>&1 & echo $! >"$HOME/pid"`)
	s.Call("run_gate", args{"gate": "checks", "task": s.claim(args{"title": "Cart"}).id}).Want("status", "passed")
	pid := succeeded(strconv.Atoi(strings.TrimSpace(s.Folder(s.Home).Read("pid"))))
	waitUntil(t, "the sleeper ends", func() bool { return proc.Identify(pid) == "" })
}

func TestSlowChecksAreJoinedFromAnotherProcess(t *testing.T) {
	t.Parallel()
	s := openShop(t, `echo run >>"$HOME/runs"; until [ -e "$HOME/go" ] || [ ! -d "$HOME" ]; do sleep 0.05; done`)
	s.Folder(s.GafferHome).Write("config.toml", "patience = '100ms'\n")
	window := s.Stdio(rig.Client{})
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	commit := args{"claim": task.claim, "message": "Cart"}
	window.Call("commit", commit).Want("status", "running")
	window.Call("run_gate", args{"gate": "checks", "task": task.id}).Want("status", "running")
	_ = window.MCP.Close()
	s.Stdio(rig.Client{}).Call("commit", commit).Want("status", "running")

	s.Folder(s.Home).Write("go", "")
	s.CLI().Call("commit", commit).Want("sha", task.Git("rev-parse", "HEAD"))
	if runs := s.Folder(s.Home).Read("runs"); runs != "run\n" {
		t.Errorf("the checks ran more than once: %q", runs)
	}
}

func TestChecksGetTheSignedPathAndNoToken(t *testing.T) {
	t.Parallel()
	s := openShop(t, `toolchain >"$HOME/seen"`)
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	bin, tokens := s.Folder(filepath.Join(s.Home, "bin")), []string{"GITHUB_TOKEN=made-up", "GAFFER_TOKEN=made-up", "ANTHROPIC_API_KEY=made-up"}
	bin.Write("toolchain", "#!/bin/sh\nenv\n")
	wantField(t, s.Call("run_gate", args{"gate": "checks"}), "why", "not on the PATH")
	s.With(tokens...).With("PATH="+bin.Path+":/usr/bin:/bin:"+filepath.Dir(git)).MustGaffer("approve", "acme/shop", "brief", "--yes")
	s.With(tokens...).With("PATH="+filepath.Dir(git)).CLI().Call("run_gate", args{"gate": "checks"}).Want("status", "passed")
	if seen := s.Folder(s.Home).Read("seen"); strings.Contains(seen, "made-up") || !strings.Contains(seen, "CI=true") {
		t.Errorf("the check's environment was:\n%s", seen)
	}
}

func TestIgnoredFilesHelpADeliveryOnlyIfSetUpMakesThem(t *testing.T) {
	t.Parallel()
	s := openShop(t, "test -e deps/lib && { test ! -e needy || test -e help.local; }")
	s.repo.Write(".gitignore", "deps\n*.local\n")
	s.moveMain("lock")
	s.configure("[[setup]]\nrun = 'mkdir -p deps && cp lock deps/lib'\ninputs = ['lock']\ncreates = ['deps']")
	task := s.claim(args{"title": "Cart"})
	task.Read("deps/lib")
	task.Write("help.local", "1\n")
	task.Write("lock", "newer\n")
	s.prove(task, "needy")
	if task.Read("deps/lib") != "newer\n" {
		t.Error("set-up did not follow its input")
	}
	s.cannotDeliver(task, "no ignored files")
	task.Git("rm", "needy")
	s.finish(task, "cart", "1\n")
}
