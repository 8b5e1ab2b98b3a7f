package e2e

import (
	"bufio"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestEachLimitOfAFileHoldsOnBothSides(t *testing.T) {
	t.Parallel()
	lines := func(n int, format string) string {
		var all strings.Builder
		for i := range n {
			fmt.Fprintf(&all, format, i)
		}
		return all.String()
	}
	const check, task, failure = "[[checks]]\nrun = 'true'\n", `{"tasks": [{"id": 1, "title": "A"}]`, `<testcase name="adds"><failure/></testcase>`
	for _, c := range []struct {
		name string
		most int
		read reader
		text func(n int) string
		// within and past are what gaffer says on each side.
		within, past string
		heavy        bool
	}{
		{"a typed file", limit.File, asImport("tasks.csv"), func(n int) string { return padded(n, "title\nCart\n") }, "1 pending task", "limit of 1 MiB", false},
		{"its header's row", limit.HeaderRows, asImport("tasks.csv"), func(n int) string {
			return lines(n-1, "Draft %d\n") + "title\nCart\n"
		}, "1 pending task", "first 20 rows", false},
		{"TOML keys", limit.Keys, asSettings, func(n int) string { return check + "[env]\n" + lines(n-3, "A%d = ''\n") }, `"gate":"brief"`, "10001 keys", false},
		{"checks", limit.Checks, asSettings, func(n int) string { return lines(n, "[[checks]]\nrun = 'echo %d'\n") }, `"gate":"brief"`, "501 items", true},
		{"ports", limit.Ports, asSettings, func(n int) string {
			return check + "[worktree]\nports = [" + lines(n, "'PORT%d',") + "]"
		}, `"gate":"brief"`, "11 items", true},
		{"YAML", limit.YAML, asManifest("pnpm-workspace.yaml"), func(n int) string { return padded(n, "packages: []\n") }, "globex/blog", "limit of 32 KiB", true},
		{"YAML nesting", limit.Nesting, asManifest("pnpm-workspace.yaml"), func(n int) string {
			return "other: " + nested(2*n, "[", "", "]")
		}, "globex/blog", "64 levels", false},
		{"YAML aliases", limit.Aliases, asManifest("pnpm-workspace.yaml"), func(n int) string {
			return "a: &a 1\n" + lines(n, "b%d: *a\n")
		}, "globex/blog", "21 aliases", true},
		{"a manifest", limit.Manifest, asManifest("package.json"), func(n int) string { return padded(n, "{}") }, "globex/blog", "limit of 32 MiB", true},
		{"a state file", limit.StateFile, asImport("tasks.json"), func(n int) string { return padded(n, task+"}") }, "1 pending task", "at most 64 MiB", true},
		{"its values", limit.Values, asImport("tasks.json"), func(n int) string {
			return task + `, "other": [0` + strings.Repeat(",0", n-5) + "]}"
		}, "1 pending task", "1000001 values", true},
		{"imported tasks", limit.Imported, asImport("tasks.csv"), func(n int) string {
			return "title\n" + lines(n, "Task %d\n")
		}, "50000 pending tasks", "50001 tasks", true},
		{"a test report", limit.JUnit, asJUnit, func(n int) string { return padded(n, failure) }, "adds", "limit of 16 MiB", true},
		{"its nesting", limit.Nesting, asJUnit, func(n int) string {
			return strings.Repeat("<testsuite>", n) + failure + strings.Repeat("</testsuite>", n)
		}, "adds", "64 levels", true},
	} {
		if c.heavy && !*long {
			continue
		}
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s := openCapped(t)
			s.says(c.read(s, c.text(c.most+1)), c.past)
			if made := numberIn(t, s.World, "SELECT count(*) FROM tasks WHERE state = 'pending'") + numberIn(t, s.World, "SELECT count(*) - 1 FROM projects"); made != 0 {
				t.Errorf("the refusal left %d tasks or projects", made)
			}
			s = openCapped(t)
			out := c.read(s, c.text(c.most))
			if s.says(out, c.within); out.Code != 0 || strings.Contains(out.Stdout, "limit") {
				t.Errorf("at the limit: %.600s", out)
			}
		})
	}
}

func TestAHookDeniesWhatIsTooLongToRead(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	hookIsSilent(t, asShellCommand(s, padded(limit.Document, "ls")).Stdout)
	hookSays(t, asShellCommand(s, padded(limit.Document+1, "ls")).Stdout, "deny", "200001 characters")

	event := lockedShellEvent(s, "ls")
	s.World = s.With(fmt.Sprint("CLAUDE_CODE_SESSION_ID=", gjson.Get(event, "session_id")))
	ofSize := func(n int) string { return padded(n-len(event), "") + event }
	hookIsSilent(t, s.feed(ofSize(limit.Message), "hook").Stdout)
	hookSays(t, s.feed(ofSize(limit.Message+1), "hook").Stdout, "deny", "limit of 8 MiB")
}

func TestABadLineOnStandardInputIsAnsweredAndTheServerGoesOn(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	server := s.command("mcp")
	in, answers := succeeded(server.StdinPipe()), bufio.NewReader(succeeded(server.StdoutPipe()))
	if err := server.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _, _ = in.Close(), server.Wait() }()
	const ping = `{"jsonrpc": "2.0", "id": 7, "method": "ping"}`
	for _, c := range []struct{ line, answer string }{
		{"hello", `"code":-32700`},
		{`{"jsonrpc": "2.0", "id": 1, "meth`, `"code":-32700`},
		{"42", `"code":-32600`},
		{`{"jsonrpc": "2.0", "id": true, "method": "ping"}`, `"code":-32600`},
		{`{"jsonrpc": "2.0", "id": "a", "method": "ping"}`, `"id":"a","result"`},
		{"[]", `"code":-32600`},
		{`{"id": 1, "method": "ping"}`, `"code":-32600`},
		{`{"jsonrpc": "2.0", "id": 1, "method": "ping", "params": ` + nested(10_000, "[", "", "]") + "}", "nesting"},
		{padded(limit.Message+1, ping), "limit of 8 MiB"},
		{padded(limit.Message, ping), `"id":7,"result"`},
		{"\r\n " + ping + " \r", `"id":7,"result"`},
	} {
		succeeded(fmt.Fprintln(in, c.line))
		if answer, err := answers.ReadString('\n'); !strings.Contains(answer, c.answer) {
			t.Fatalf("%.60q was answered %.300q, want %s: %v", c.line, answer, c.answer, err)
		}
	}
}

func TestEachLimitOfTheServerHoldsOnBothSides(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	server := s.serveUnderCaps()
	const ping = `{"jsonrpc": "2.0", "id": 1, "method": "ping"}`
	api := newAPIClient(t, server).with("Content-Type", "application/json").with("Accept", "application/json, text/event-stream")
	for _, c := range []struct {
		route, body  string
		most, status int
	}{
		{"POST /tasks", `{"issueId": "A-1", "title": "Cart"}`, limit.Post, http.StatusCreated},
		{"POST /mcp", ping, limit.Request, http.StatusOK},
		{"POST /webhook", "{}", limit.LinearWebhook, http.StatusUnauthorized},
		{"POST /webhook/github", "{}", limit.GitHubWebhook, http.StatusUnauthorized},
		{"POST /webhook/slack", "{}", limit.SlackWebhook, http.StatusUnauthorized},
	} {
		before := s.lastEvent()
		if status, answer := api.send(c.route, padded(c.most+1, c.body)); status != http.StatusRequestEntityTooLarge || s.lastEvent() != before {
			t.Errorf("past its limit, %s gave %d, or changed something: %s", c.route, status, answer)
		}
		if status, answer := api.send(c.route, padded(c.most, c.body)); status != c.status {
			t.Errorf("at its limit, %s gave %d, want %d: %s", c.route, status, c.status, answer)
		}
	}
	api.want(http.StatusOK, fmt.Sprint("GET /tasks?limit=", limit.APIPage), "")
	api.want(http.StatusBadRequest, fmt.Sprint("GET /tasks?limit=", limit.APIPage+1), "", "1 to 1000")

	listening := server.Connect(rig.Client{Revision: rig.Revision2025})
	var sessions []string
	for range limit.QuietSessions + 1 {
		sessions = append(sessions, abandonSession(t, server.URL+"/mcp", server.Token))
	}
	for i, want := range []int{http.StatusNotFound, http.StatusOK} {
		if status, _ := postInSession(t, server.URL+"/mcp", server.Token, sessions[i], ping); status != want {
			t.Errorf("abandoned session %d of %d gave %d, want %d", i+1, len(sessions), status, want)
		}
	}
	listening.Call("status", nil)
}
