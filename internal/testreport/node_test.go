package testreport

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func TestNoEarlyEndHidesBehindAFailureInNode(t *testing.T) {
	const (
		start = "import {test, describe, after} from 'node:test'; import {spawnSync} from 'node:child_process'; import {setTimeout as sleep} from 'node:timers/promises'\n" +
			"await test('old', () => { throw new Error('off by one') }); await sleep(50)\n"
		command = "node --test --test-reporter=junit --test-reporter-destination=junit.xml"
	)
	for name, c := range map[string]struct{ rest, before, broken string }{
		"nothing else":         {"test('fine', t => t.mock.timers.enable()); after(() => sleep(10))", "", ""},
		"a child that exits":   {"test('fine', () => { spawnSync('node', ['-e', 'process.exit(2)']) })", "", ""},
		"an exit":              {"test('new', () => process.exit(1))", "", "a.test.mjs"},
		"an exit with 0":       {"test('new', () => process.exit(0))", "", "a.test.mjs"},
		"a signal":             {"test('new', () => process.kill(process.pid, 'SIGKILL'))", "", "a.test.mjs"},
		"a throw at the top":   {"throw new Error('new')", "", "a.test.mjs"},
		"a wait without end":   {"await new Promise(() => {}); test('new', () => { throw 1 })", "", "a.test.mjs"},
		"a late error":         {"test('new', () => { setTimeout(() => { throw new Error('late') }, 20) })", "", "asynchronous activity"},
		"a parent's own error": {"test('new', async t => { await t.test('fine', () => {}); throw 1 })", "", `"new" failed outside`},
		"a suite's hook":       {"describe('new', () => { test('fine', () => {}); after(() => { throw 1 }) })", "", `"new" failed outside`},
		"options written over": {"", "NODE_OPTIONS= ", "$NODE_OPTIONS"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			scratch := filepath.Join(t.TempDir(), "a folder")
			if err := os.Mkdir(scratch, 0o700); err != nil {
				t.Fatal(err)
			}
			env, err := Watch(fstest.MapFS{}, "", c.before+command, nil, scratch)
			if err != nil {
				t.Fatal(err)
			}
			report, shown := run(t, "a.test.mjs", start+c.rest, "env", env[0], "sh", "-c", c.before+command)
			report.Watched(scratch)
			report.Doubt(fstest.MapFS{}, "", command, nil)
			if (report.Broken == "") != (c.broken == "") || !strings.Contains(report.Broken, c.broken) || strings.Join(report.Names(), " ") != "old" {
				t.Errorf("failed: %q; broken: %q, want %q\n%s", report.Names(), report.Broken, c.broken, shown)
			}
		})
	}
}
