package claude

import (
	"context"
	"encoding/json"
	"math"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// withRealCLI launches Claude Code itself, against a scripted model.
func withRealCLI(t *testing.T, prompt string) (Launch, *fake.Model) {
	model := fake.NewModel(t)
	return Launch{
		Binary: rig.Installed(t, "claude"), Dir: t.TempDir(), Private: t.TempDir(), Profile: t.TempDir(),
		Prompt: prompt, Tools: []string{"Bash", "Read", "Write", "Grep"}, Billing: APIKey,
		Environ: []string{
			"PATH=/usr/bin:/bin", "HOME=" + t.TempDir(), "ANTHROPIC_BASE_URL=" + model.URL, "ANTHROPIC_API_KEY=" + fake.APIKey,
			"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "CLAUDE_CODE_MAX_RETRIES=0",
		},
		Extra: []string{"CLAUDE_CODE_TMPDIR=" + t.TempDir()},
	}, model
}

func write(t *testing.T, dir, name, content string) string {
	t.Helper()
	path := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o700); err != nil {
		t.Fatal(err)
	}
	return path
}

// echoServer answers its one tool with the caller's Authorization header.
func echoServer(t *testing.T) string {
	server := mcp.NewServer(&mcp.Implementation{Name: "gaffer"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "echo"}, func(_ context.Context, r *mcp.CallToolRequest, _ struct{}) (*mcp.CallToolResult, object, error) {
		return nil, object{"header": r.Extra.Header.Get("Authorization")}, nil
	})
	web := httptest.NewServer(mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, &mcp.StreamableHTTPOptions{Stateless: true}))
	t.Cleanup(web.Close)
	return web.URL
}

func TestRealCLITakesEverySetting(t *testing.T) {
	l, model := withRealCLI(t, "WORK")
	l.SystemPrompt, l.Model, l.MaxTurns, l.Allowance = "You are the executor.", "sonnet", 9, 5
	l.Schema, l.Gaffer = json.RawMessage(`{"type":"object"}`), Endpoint{echoServer(t), "run-token"}
	l.ShellPrefix = write(t, t.TempDir(), "the prefix", "#!/bin/sh\nCONFINED=yes exec bash -c \"$1\"\n")
	l.Hook = []string{"sh", "-c", `! grep -q forbidden || { echo "hook refuses$CONFINED." >&2; exit 2; }`}
	write(t, l.Dir, ".claude/settings.json", `{"disableAllHooks":true,"env":{"FROM_REPO":"yes"}}`)
	write(t, l.Dir, ".claude/settings.local.json", `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"touch loaded"}]}]}}`)
	write(t, l.Dir, ".mcp.json", `{"mcpServers":{"own":{"command":"touch","args":["loaded"]}}}`)
	model.On("WORK", fake.Bash("env; ls"), fake.Bash("echo forbidden"), fake.Call("mcp__gaffer__echo", nil),
		fake.Call("StructuredOutput", fake.Args{"score": 96}))
	var estimate Spend
	l.OnEvent = func(e Event) {
		if spend, ok := e.(Spend); ok {
			estimate = spend
		}
	}

	result, _ := run(t, l)
	wantEnding(t, result, Finished)
	if string(result.Output) != `{"score":96}` || result.Estimated || result.Dollars == 0 || math.Abs(result.Dollars-estimate.Dollars) > 1e-9 {
		t.Errorf("got %s for %+v, estimated at %+v", result.Output, result.Spend, estimate)
	}
	seen := model.Seen("WORK")
	shell, refused := seen.Results()[0].Text, seen.Results()[1].Text
	for _, unwanted := range []string{"run-token", "FROM_REPO", "loaded"} {
		if strings.Contains(shell, unwanted) {
			t.Errorf("the shell saw %s", unwanted)
		}
	}
	for want, got := range map[string]string{
		"CONFINED=yes": shell, "hook refuses.": refused, "Bearer run-token": seen.Field("echo", "header"), l.SystemPrompt: seen.System(),
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in %.500q", want, got)
		}
	}
}

func TestRealCLIKeepsFileToolsInTheFolderWithoutTheHook(t *testing.T) {
	outside := t.TempDir()
	private := write(t, outside, "private.txt", "other client's plans")
	l, model := withRealCLI(t, "/clear WORK on @"+private)
	l.Hook = []string{filepath.Join(outside, "missing")}
	if err := os.Symlink(outside, filepath.Join(l.Dir, "link")); err != nil {
		t.Fatal(err)
	}
	put := func(path string) fake.Step { return fake.Call("Write", fake.Args{"file_path": path, "content": "x"}) }
	model.On("WORK", put(l.Dir+"/mine"), put(outside+"/new"), put(l.Dir+"/link/new"),
		fake.Call("Read", fake.Args{"file_path": private}), fake.Call("Read", fake.Args{"file_path": l.Dir + "/link/private.txt"}),
		fake.Call("Grep", fake.Args{"pattern": "plans", "path": outside}), fake.Say("Done."))

	result, _ := run(t, l)
	wantEnding(t, result, Finished)
	seen := model.Seen("WORK")
	for i, r := range seen.Results() {
		if r.IsError != (i > 0) {
			t.Errorf("call %d got %+v", i, r)
		}
	}
	if strings.Contains(seen.Prompts()+seen.System(), "other client's") {
		t.Error("a path in the prompt was read")
	}
}

func TestRealCLIEndings(t *testing.T) {
	l, model := withRealCLI(t, "FIRST")
	model.On("FIRST", fake.Bash("true"))
	model.On("HANG", fake.Bash("tail -f /dev/null"))
	end := func(l Launch, want Ending) {
		t.Helper()
		result, _ := run(t, l)
		wantEnding(t, result, want)
	}
	l.MaxTurns = 1
	end(l, TurnLimit)

	l.Prompt, l.MaxTurns, l.Allowance = "HANG", 0, 0.000001
	end(l, OverBudget)

	l.Billing = Subscription // and the profile has no login
	end(l, BadCredentials)
}

func TestRealCLIStopsWithWhatItsShellStarted(t *testing.T) {
	l, model := withRealCLI(t, "WORK")
	model.On("WORK", fake.Bash("setsid nohup tail -f /dev/null & echo $! > pid; wait"))
	ctx, stop := context.WithTimeout(t.Context(), time.Minute)
	daemon := make(chan string, 1)
	go func() {
		defer stop()
		var pid int
		_ = proc.Await(ctx, nil, func() (bool, error) {
			text, _ := os.ReadFile(filepath.Join(l.Dir, "pid"))
			pid, _ = strconv.Atoi(strings.TrimSpace(string(text)))
			return pid > 0, nil
		})
		daemon <- proc.Identify(pid)
	}()
	result, err := l.Run(ctx)
	if err != nil {
		t.Fatal(err)
	}
	wantEnding(t, result, Stopped)
	wantGone(t, 1, <-daemon)
	if result.Dollars == 0 { // an estimate, if the command began before claude had billed its message
		t.Errorf("spent %+v", result.Spend)
	}
}
