package e2e

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// hookedAgent stands in for Claude Code: it sends one agent's events to `gaffer hook`.
type hookedAgent struct {
	t                    *testing.T
	world                *rig.World
	session, folder      string
	subagent, agentsType string
}

// hookedIn starts a conversation whose window is the test's own process.
func hookedIn(t *testing.T, w *rig.World, folder string) hookedAgent {
	a := hookedAgent{t: t, world: w.With(fmt.Sprint("CLAUDE_PID=", os.Getpid())), session: rand.Text(), folder: folder}
	a.send("SessionStart", args{"source": "startup"})
	return a
}

func (a hookedAgent) as(role string) hookedAgent {
	a.subagent, a.agentsType = rand.Text(), "gaffer:"+role
	return a
}

func (a hookedAgent) pipe(command, input string) string {
	a.t.Helper()
	cmd := a.world.Command(rig.Gaffer(a.t), command)
	cmd.Stdin = strings.NewReader(input)
	out := a.world.Run(cmd)
	if out.Code != 0 {
		a.t.Fatalf("gaffer %s: %s", command, out)
	}
	return out.Stdout
}

func (a hookedAgent) send(event string, fields args) string {
	a.t.Helper()
	all := args{"hook_event_name": event, "session_id": a.session, "cwd": a.folder, "agent_id": a.subagent, "agent_type": a.agentsType}
	maps.Copy(all, fields)
	input, _ := json.Marshal(all)
	return a.pipe("hook", string(input))
}

func (a hookedAgent) types(prompt string) string {
	a.t.Helper()
	return a.send("UserPromptSubmit", args{"prompt": prompt})
}

// gets fails the test unless the hook's decision is want: deny, allow or none.
func (a hookedAgent) gets(want, tool string, input args, reasons ...string) {
	a.t.Helper()
	out := a.send("PreToolUse", args{"tool_name": tool, "tool_input": input, "tool_use_id": rand.Text()})
	if got := cmp.Or(gjson.Get(out, "hookSpecificOutput.permissionDecision").String(), "none"); got != want {
		a.t.Errorf("%s %v: the decision is %s, want %s\n%s", tool, input, got, want, out)
	}
	hookSays(a.t, out, reasons...)
}

func (a hookedAgent) shellGets(want string, commands ...string) {
	a.t.Helper()
	for _, command := range commands {
		a.gets(want, "Bash", args{"command": command})
	}
}

// calls makes a tool call as Claude Code does: first the hook, then the server.
func (a hookedAgent) calls(server *rig.Session, tool string, input args) string {
	a.t.Helper()
	id := rand.Text()
	if out := a.send("PreToolUse", args{"tool_name": "mcp__gaffer__" + tool, "tool_input": input, "tool_use_id": id}); out != "" {
		return out
	}
	result, err := server.MCP.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: input, Meta: mcp.Meta{"claudecode/toolUseId": id}})
	if err != nil {
		a.t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func hookSays(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

func hookIsSilent(t *testing.T, got string) {
	t.Helper()
	if got != "" {
		t.Errorf("want silence, got %s", got)
	}
}

// shopAndRival adds a second client, globex/bank, whose repository is ~/src/bank.
func shopAndRival(t *testing.T) (shop, rig.Folder) {
	s := openShop(t)
	bank := s.Repo("bank")
	s.Onboard(s.Door, "globex/bank", bank, "true")
	return s, bank
}
