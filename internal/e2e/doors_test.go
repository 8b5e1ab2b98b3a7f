package e2e

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestThreeDoorsGiveTheSameAnswers(t *testing.T) {
	t.Parallel()
	varying := regexp.MustCompile(`\b[0-9a-f]{40}\b|GAFFER_PORTS=\d+-\d+`)
	story := func(open func(*rig.World) rig.Door) (answers []any) {
		w := rig.New(t)
		door, claim := open(w), "no claim yet"
		w.Onboard(door, "acme/shop", w.Repo("shop"), "test -e done")
		call := func(tool string, arguments args) rig.Result {
			result := succeeded(door.Try(tool, arguments))
			if result.Has("claim") {
				claim = result.Str("claim")
			}
			text := varying.ReplaceAllString(strings.NewReplacer(w.Home, "~", claim, "CLAIM").Replace(result.Text), "VARIES")
			var answer any = strings.TrimSpace(strings.TrimPrefix(text, "gaffer: "))
			if !result.Refused {
				_ = json.Unmarshal([]byte(text), &answer) // each door has checked that it is JSON
			}
			answers = append(answers, answer)
			return result
		}
		call("plan_sprint", args{"goal": "Sell <things> & more", "tasks": []args{{"key": "a", "title": "Cart"}, {"key": "b", "title": "Pay", "depends_on": []string{"a"}}}})
		call("enqueue_task", args{"title": "Later", "priority": "someday"})
		call("list_tasks", nil)
		call("claim_task", args{"task": "T2"})
		w.Folder(call("claim_task", nil).Str("worktree")).Write("done", "")
		call("deliver", args{"claim": claim})
		call("commit", args{"claim": claim, "message": "Add the cart"})
		call("run_gate", args{"gate": "qa", "verdict": "approved", "criteria": []args{{"criterion": "Cart", "met": true, "evidence": "tried it"}}})
		call("deliver", args{"claim": claim}).Want("state", "completed")
		call("write_document", args{"kind": "handoff", "title": "Today", "body": "Pay is next."})
		call("read_document", args{"kind": "handoff"})
		call("get_task", args{"task": "T2"})
		call("status", nil)
		return answers
	}
	script := story((*rig.World).CLI)
	for name, open := range map[string]func(*rig.World) rig.Door{
		"stdio": func(w *rig.World) rig.Door { return w.Stdio(rig.Client{}) },
		"http":  func(w *rig.World) rig.Door { return w.Serve().Connect(rig.Client{}) },
	} {
		if diff := cmp.Diff(script, story(open)); diff != "" {
			t.Errorf("gaffer call (-) and %s (+) differ:\n%s", name, diff)
		}
	}
}

const initializeRequest = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":` +
	`{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"test","version":"1"}}}`

func TestHTTPLetsInOnlyTheTokenFromThisMachine(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	server := w.Serve()
	post := func(url string, headers ...string) int {
		request := succeeded(http.NewRequestWithContext(t.Context(), http.MethodPost, url+"/mcp", strings.NewReader(initializeRequest)))
		for _, header := range append([]string{"Content-Type: application/json", "Accept: application/json, text/event-stream"}, headers...) {
			name, value, _ := strings.Cut(header, ": ")
			request.Header.Set(name, value)
		}
		request.Host = request.Header.Get("Host")
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		return response.StatusCode
	}
	bearer := "Authorization: Bearer " + server.Token
	for want, cases := range map[int][][]string{
		http.StatusOK:           {{bearer}, {bearer, "Origin: " + server.URL}, {bearer, "Host: localhost:3456"}},
		http.StatusUnauthorized: {{}, {"Authorization: Bearer "}, {bearer + "x"}, {"Authorization: Basic " + server.Token}},
		http.StatusForbidden: {
			{bearer, "Origin: http://site.example"}, {bearer, "Origin: null"}, {bearer, "Origin: http://127.0.0.1:1"},
			{bearer, "Host: site.example"}, {bearer, "Host: localhost.site.example", "Origin: http://localhost.site.example"},
		},
	} {
		for _, headers := range cases {
			if got := post(server.URL, headers...); got != want {
				t.Errorf("%q gives %d, want %d", headers, got, want)
			}
		}
	}
	for name, want := range map[string]os.FileMode{"token": 0o600, ".": 0o700} {
		if got := succeeded(os.Stat(filepath.Join(w.GafferHome, name))).Mode().Perm(); got != want {
			t.Errorf("%s has the mode %o, want %o", name, got, want)
		}
	}

	chosen := w.With("GAFFER_TOKEN=chosen").Serve()
	if post(chosen.URL, "Authorization: Bearer chosen") != http.StatusOK || post(chosen.URL, bearer) != http.StatusUnauthorized {
		t.Error("GAFFER_TOKEN does not replace the token file")
	}
	for _, address := range []string{"0.0.0.0:0", "[::]:0", "3456"} {
		wantExit(t, w.Gaffer("serve", "--addr", address), 1, "not a loopback address")
	}
	wantExit(t, w.Gaffer("serve", "--addr", strings.TrimPrefix(server.URL, "http://")), 1, "another --addr")
}

func TestStdioCarriesOnlyTheProtocolAndEndsWithItsClient(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	cmd := w.Command(rig.Gaffer(t), "mcp")
	stdin, stdout := succeeded(cmd.StdinPipe()), bufio.NewReader(succeeded(cmd.StdoutPipe()))
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = cmd.Process.Kill() }).Stop()
	exchange := func(request string, want ...string) {
		t.Helper()
		fmt.Fprintln(stdin, request)
		line, err := stdout.ReadString('\n')
		if err != nil || !json.Valid([]byte(line)) {
			t.Fatalf("standard output has %q: %v", line, err)
		}
		wantText(t, line, append(want, `"jsonrpc":"2.0"`)...)
	}
	const runChecks = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"run_gate","arguments":{"gate":"checks","force":true}%s}}`

	exchange(initializeRequest, `"id":1`, `"name":"gaffer"`)
	hold := filepath.Join(w.Home, "hold")
	w.Onboard(w.CLI(), "acme/shop", w.Repo("shop"), "echo noise; echo noise >&2; while test -e "+hold+"; do sleep 0.1; done")
	exchange(fmt.Sprintf(runChecks, 2, ""), `"id":2`, `"status":"passed"`)

	w.Folder(w.Home).Write("hold", "")
	exchange(fmt.Sprintf(runChecks, 3, `,"_meta":{"progressToken":"slow"}`), "notifications/progress", `"progressToken":"slow"`)

	// The client goes in the middle of that call.
	stdin.Close()
	for line := range strings.Lines(string(succeeded(io.ReadAll(stdout)))) {
		wantText(t, line, `"jsonrpc":"2.0"`)
	}
	if err := cmd.Wait(); err != nil {
		t.Errorf("the server did not end by itself: %v", err)
	}
	if err := os.Remove(hold); err != nil {
		t.Fatal(err)
	}
	w.CLI().Call("run_gate", args{"gate": "checks"}).Want("status", "passed")
}

func TestCallTellsRefusalFromMisuseByItsExitCode(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	if out := s.MustGaffer("call", "enqueue_task", `{"title": "a < b"}`); !json.Valid([]byte(out)) {
		t.Errorf("the result is not bare JSON: %s", out)
	}
	wantText(t, s.MustGaffer("call", "List-Tasks"), `"title":"a < b"`)
	for code, cases := range map[int][][]string{
		1: {{"get_task", `{"task": "T9"}`}, {"enqueue_task", `{}`}},
		2: {{}, {"no_such_tool"}, {"status", `{"project":`}, {"status", `[]`}, {"status", "{}", "extra"}, {"status", "--loud"}, {"status", "-"}},
	} {
		for _, words := range cases {
			if out := s.Gaffer(append([]string{"call"}, words...)...); out.Code != code || out.Stdout != "" || out.Stderr == "" {
				t.Errorf("%q: want exit %d with a message, got %s", words, code, out)
			}
		}
	}
}

func TestTheCallersFolderChoosesTheProject(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	blog := s.Repo("my blog")
	blog.Write("posts/first.md", "")
	s.Call("onboard_client", args{"client": "Globex", "repo": blog.Path})
	worktree := s.claim(args{"project": "acme/shop", "title": "Cart"})

	s.Refused("status", nil, "several projects", "acme/shop", "globex/my-blog")
	s.In(blog.Path+"/posts").CLI().Call("status", nil).Want("project", "globex/my-blog")
	s.In(worktree.Path).Stdio(rig.Client{}).Call("status", nil).Want("project", "acme/shop")
	server := s.In(s.repo.Path).Serve()
	server.Connect(rig.Client{}).Refused("status", nil, "several projects")
	server.Connect(rig.Client{}).Refused("onboard_client", args{"client": "Initech", "repo": "."}, "relative path")
	for _, revision := range []string{rig.Revision2025, rig.Revision2026} {
		client := rig.Client{Revision: revision, Roots: []string{blog.Path}}
		for _, door := range []rig.Door{s.In(s.repo.Path).Stdio(client), server.Connect(client)} {
			door.Call("status", nil).Want("project", "globex/my-blog")
			door.Call("status", args{"project": "Acme"}).Want("project", "acme/shop")
		}
	}
}
