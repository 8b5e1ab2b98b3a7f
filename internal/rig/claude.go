package rig

import (
	"encoding/json"
	"os/exec"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/fake"
)

// allowedTools need no approval: gaffer's, added directly or by its plugin, and
// those that a script needs to do a task.
const allowedTools = "mcp__gaffer mcp__plugin_gaffer_gaffer Agent Bash Edit Read Write"

// Claude describes a headless run of the real Claude Code CLI. By default the
// CLI loads no settings, plugin or MCP server.
type Claude struct {
	Model *fake.Model
	// Server is the MCP server named gaffer: [World.StdioConfig] or [Server.Config].
	Server Args
	// PluginDir is a plugin to load.
	PluginDir string
	// UserSettings loads what is installed in the world's home.
	UserSettings bool
	// Flags are passed on last.
	Flags []string
}

// StdioConfig is the MCP configuration that has Claude Code start `gaffer mcp`.
func (w *World) StdioConfig() Args {
	w.t.Helper()
	return Args{"command": Gaffer(w.t), "args": []string{"mcp"}}
}

// Config is the MCP configuration that connects Claude Code to this server.
func (s *Server) Config() Args {
	return Args{"type": "http", "url": s.URL + "/mcp", "headers": Args{"Authorization": "Bearer " + s.Token}}
}

// Claude runs one conversation to its end. Each further prompt is typed once
// the one before has its result; /clear and /compact work as prompts. The test
// fails unless the CLI exits cleanly and every MCP server connected.
func (w *World) Claude(c Claude, prompt string, more ...string) Events {
	w.t.Helper()
	cmd := w.With(
		"ANTHROPIC_BASE_URL="+c.Model.URL,
		"ANTHROPIC_API_KEY="+fake.APIKey,
		"CLAUDE_CODE_MAX_RETRIES=1",
	).Command(Installed(w.t, "claude"), "--print")
	if len(more) == 0 {
		cmd.Args = append(cmd.Args, prompt)
	} else {
		w.converse(cmd, append([]string{prompt}, more...))
	}
	cmd.Args = append(cmd.Args, w.claudeFlags(c)...)

	events := parseEvents(w.t, w.must(cmd))
	for _, server := range events.Init().field("mcp_servers").Array() {
		if server.Get("status").String() != "connected" {
			w.t.Fatalf("Claude Code did not connect to %s", server)
		}
	}
	return events
}

func (w *World) claudeFlags(c Claude) []string {
	w.t.Helper()
	sources := ""
	if c.UserSettings {
		sources = "user"
	}
	flags := []string{
		"--output-format", "stream-json", "--verbose", "--setting-sources", sources,
		"--permission-mode", "dontAsk", "--allowedTools", allowedTools,
	}
	if c.Server != nil {
		config, err := json.Marshal(Args{"mcpServers": Args{"gaffer": c.Server}})
		check(w.t, err)
		flags = append(flags, "--mcp-config", string(config))
	}
	if c.PluginDir != "" {
		flags = append(flags, "--plugin-dir", c.PluginDir)
	}
	return append(flags, c.Flags...)
}

// converse arranges for cmd to get its prompts one at a time. Prompts that
// queue up would reach the model as a single turn.
func (w *World) converse(cmd *exec.Cmd, prompts []string) {
	w.t.Helper()
	stdin, err := cmd.StdinPipe()
	check(w.t, err)
	next := func() {
		if len(prompts) == 0 {
			stdin.Close()
			return
		}
		// A write fails only if the CLI has ended, which its exit code reports.
		_ = json.NewEncoder(stdin).Encode(Args{"type": "user", "message": Args{"role": "user", "content": prompts[0]}})
		prompts = prompts[1:]
	}
	cmd.Args = append(cmd.Args, "--input-format", "stream-json")
	cmd.Stdout = &transcript{onLine: func(line string) {
		if gjson.Get(line, "type").String() == "result" {
			next()
		}
	}}
	next()
}
