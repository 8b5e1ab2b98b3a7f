package e2e

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestFullChecksWaitForDelivery(t *testing.T) {
	t.Parallel()
	s := openShop(t, "echo quick >>$HOME/runs")
	s.configure("[[checks]]\nrun = 'echo full >>$HOME/runs; test ! -e broken'\nfull = true")
	task := s.claim(args{"title": "Cart"})
	s.prove(task, "broken")
	s.wantRuns(t, "quick")
	wantField(t, s.Call("run_gate", args{"gate": "checks"}), "notes", "deliver runs the full ones")
	s.cannotDeliver(task, "exited with 1")
	s.wantRuns(t, "quick full")
}

func TestCancellingATaskStopsItsChecks(t *testing.T) {
	t.Parallel()
	s := openShop(t, `echo $$ >"$HOME/pid"; exec sleep 600`)
	s.Folder(s.Home).Write("pid", "")
	s.Folder(s.GafferHome).Write("config.toml", "patience = '100ms'\n")
	window, task := s.Stdio(rig.Client{}), s.claim(args{"title": "Cart"})
	for s.Folder(s.Home).Read("pid") == "" {
		window.Call("run_gate", args{"gate": "checks", "task": task.id}).Want("status", "running")
	}
	s.Call("update_task", args{"task": task.id, "claim": task.claim, "action": "cancel"})
	waitUntil(t, "the check ends", func() bool { return s.Run(s.Command("sh", "-c", `kill -0 $(cat "$HOME/pid")`)).Code != 0 })
}

// redSuite has one test that fails, one that fails while there is a file named broken, and one that fails once after ~/flake is made.
const redSuite = `const {test, describe} = require('node:test'), assert = require('node:assert'), fs = require('node:fs')
describe('legacy', () => { test('rounds', () => assert.equal(1, 2)) })
test('totals', () => assert(!fs.existsSync('broken'), 'the total is off'))
test('syncs', () => { const flake = process.env.HOME + '/flake'; if (fs.existsSync(flake)) { fs.rmSync(flake); assert.fail('too slow') } })
`

func TestARepositoryThatIsAlreadyRed(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openDetected(t, "", map[string]string{"package.json": `{"scripts": {"test": "node --test"}}`, ".npmrc": "offline=true\n", "cart.test.js": redSuite})
	s.workspace.Write("gaffer.toml", s.workspace.Read("gaffer.toml")+"# mine\n")
	task := s.claim(args{"title": "Cart"})
	task.Write("broken", "")
	s.cannotCommit(task, "These tests failed: legacy.rounds, totals", "the total is off", "known_failures")

	wantField(t, s.Call("run_gate", args{"gate": "known_failures"}), "proposal", "legacy.rounds")
	s.cannotCommit(task, "new: totals; old: legacy.rounds")
	s.MustGaffer("approve", "acme/shop", "known_failures", "--yes")
	if settings := s.workspace.Read("gaffer.toml"); !strings.Contains(settings, "# mine") || strings.Count(settings, "legacy.rounds") != 1 {
		t.Errorf("gaffer.toml is now:\n%s", settings)
	}
	s.cannotCommit(task, "These tests failed: totals\n")
	task.Git("clean", "-f")
	task.Write("new.test.js", "syntax error")
	s.cannotCommit(task, "new.test.js failed outside its tests")

	task.Write("new.test.js", "")
	s.Folder(s.Home).Write("flake", "")
	s.cannotCommit(task, "syncs")
	s.commit(task)
	wantField(t, s.Call("run_gate", args{"gate": "qa", "task": task.id}), "unproven", "legacy.rounds", "flaky", "syncs")
	s.review(task)
	wantField(t, s.Call("deliver", args{"claim": task.claim}), `gates.#(gate=="checks").caveats`, "legacy.rounds", "flaky", "syncs")
}

func TestAKnownFailureHidesNoCrashInItsFile(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.configure("[[checks]]\nname = 'suite'\nrun = 'node --test --test-reporter=junit --test-reporter-destination=$GAFFER_JUNIT'\n" +
		"[known_failures]\nsuite = ['legacy.rounds']")
	task := s.claim(args{"title": "Cart"})
	task.Write("cart.test.js", redSuite+"test('pays', () => new Promise(() => setTimeout(process.exit, 100, 1)))")
	s.cannotCommit(task, "cart.test.js", "crashed")
	task.Write("cart.test.js", redSuite)
	s.commit(task)
}

func TestAFlakeIsNotLostByLeavingTheChecksToDelivery(t *testing.T) {
	t.Parallel()
	s := openShop(t, `test -e ~/tried || { touch ~/tried; exit 1; }`)
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	s.cannotCommit(task, "exited with 1")
	s.Call("commit", args{"claim": task.claim, "message": "Cart", "checkpoint": true})
	s.review(task)
	wantField(t, s.Call("deliver", args{"claim": task.claim}), "gates", "is flaky")
}

func TestOnlyNamedTestsCanBeKnownFailures(t *testing.T) {
	t.Parallel()
	s := openShop(t, "echo no tests here; exit 1")
	s.Refused("run_gate", args{"gate": "known_failures"}, "only a named test", "no tests here")
	s = openShop(t)
	s.Refused("run_gate", args{"gate": "known_failures"}, "no test fails on main")
}

func TestAKnownFailureExcusesNothingElse(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.configure("[[checks]]\nname = 'suite'\nrun = 'exec ./pytest'\njunit = 'out/*.xml'\ntimeout = '2s'\n[known_failures]\nsuite = ['old']")
	task := s.claim(args{"title": "Cart"})
	task.Write(".gitignore", "out\n")
	const report = `mkdir -p out; echo '<testsuite><testcase name="old"><failure/></testcase></testsuite>' >out/a.xml; `
	task.Write("pytest", "#!/bin/sh\n. ./suite\n")
	task.Write("suite", report+"exit 1")
	s.commit(task)
	for suite, want := range map[string]string{
		"exit 1":              "exited with 1", // the report that is there is an earlier run's
		report + "kill -9 $$": "exited with -1",
		report + "sleep 60":   "timed out",
		report + "cp out/a.xml out/b.xml; exit 1":            "old #2",
		report + "echo '<testsuite><tes' >out/c.xml; exit 1": "cannot be read",
	} {
		task.Write("suite", suite)
		s.cannotCommit(task, want)
	}
}
