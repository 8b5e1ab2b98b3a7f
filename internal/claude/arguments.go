package claude

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

const gafferServer = "gaffer"

type object = map[string]any

// arguments builds the command line. Any user can read that, so tokens and
// prompts go to files in folder.
func (l Launch) arguments(folder string) ([]string, error) {
	args := []string{
		l.Binary, "--print", "--output-format=stream-json", "--verbose",
		"--include-partial-messages", // only these carry a message's final token count
		"--setting-sources=", "--strict-mcp-config", "--disable-slash-commands",
		"--permission-mode=acceptEdits",
		"--tools=" + strings.Join(l.Tools, ","),
	}
	add := func(flag, value string) {
		if value != "" && value != "0" {
			args = append(args, flag+"="+value)
		}
	}
	add("--allowedTools", strings.Join(l.approved(), ","))
	add("--model", l.Model)
	add("--json-schema", string(l.Schema))
	add("--max-turns", strconv.Itoa(l.MaxTurns))
	add("--max-budget-usd", strconv.FormatFloat(l.Allowance, 'f', -1, 64))

	write := func(flag string, content []byte) error {
		path := filepath.Join(folder, strings.TrimPrefix(flag, "--"))
		add(flag, path)
		return os.WriteFile(path, content, 0o600)
	}
	writeJSON := func(flag string, value object) error {
		content, err := json.Marshal(value)
		if err != nil {
			return err
		}
		return write(flag, content)
	}
	err := errors.Join(
		writeJSON("--settings", l.settings()),
		writeJSON("--mcp-config", object{"mcpServers": l.servers()}),
		write("--append-system-prompt-file", []byte(l.SystemPrompt)),
	)
	return args, err
}

// approved lists what may be used without asking. The file tools are left out:
// the permission mode lets them work in Dir, and to approve them would open
// every path whenever the hook fails, because claude then goes ahead.
func (l Launch) approved() []string {
	fileTools := []string{"Read", "Write", "Edit", "NotebookEdit", "Glob", "Grep"}
	approved := slices.DeleteFunc(slices.Clone(l.Tools), func(tool string) bool { return slices.Contains(fileTools, tool) })
	for name := range l.Servers {
		approved = append(approved, "mcp__"+name)
	}
	return append(approved, "mcp__"+gafferServer)
}

func (l Launch) servers() object {
	servers := object{}
	for name, command := range l.Servers {
		servers[name] = object{"type": "stdio", "command": command, "alwaysLoad": true}
	}
	if l.Gaffer.URL != "" {
		servers[gafferServer] = object{
			"type": "http", "url": l.Gaffer.URL, "alwaysLoad": true,
			"headers": object{"Authorization": "Bearer " + l.Gaffer.Token},
		}
	}
	return servers
}

func (l Launch) settings() object {
	settings := object{"disableAllHooks": false}
	if len(l.Hook) > 0 {
		hook := object{"type": "command", "command": l.Hook[0], "args": l.Hook[1:]}
		settings["hooks"] = object{"PreToolUse": []object{{"hooks": []object{hook}}}}
	}
	return settings
}
