// Package plugin turns the prompts into a Claude Code plugin: an agent for each
// role, a command for each workflow, gaffer's MCP server and its hooks.
package plugin

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/prompts"
)

const (
	// Name is the name of the plugin, of its server and of its marketplace.
	Name = "gaffer"
	// Server is the name under which Claude Code's permission rules know all of the plugin's tools.
	Server = "mcp__plugin_" + Name + "_" + Name

	description = "An engineering studio that demands proof: roles, workflows, client locks and gates"
)

// Plugin is the plugin of one studio.
type Plugin struct {
	// Version ends in a digest of the content, so that Claude Code takes a
	// changed role for a new version.
	Version string
	Files   Files
}

type object = map[string]any

// New builds the plugin for a release of gaffer, such as v1.2.0.
func New(library prompts.Library, program Program, release string) (Plugin, error) {
	roles, err := library.Roles()
	if err != nil {
		return Plugin{}, err
	}
	files := Files{".mcp.json": jsonText(servers(program)), "hooks/hooks.json": jsonText(hooks(program))}
	for _, role := range roles {
		files["agents/"+role.Name+".md"] = agent(role)
	}
	for _, listed := range prompts.WorkflowList() {
		workflow, err := library.Workflow(listed.Name)
		if err != nil {
			return Plugin{}, err
		}
		files["commands/"+workflow.Name+".md"] = command(workflow)
	}
	release, _, _ = strings.Cut(strings.TrimPrefix(release, "v"), "+")
	version := fmt.Sprintf("%s+%.6x", release, sha256.Sum256([]byte(jsonText(files))))
	files[".claude-plugin/plugin.json"] = jsonText(object{
		"name": Name, "version": version, "description": description, "author": object{"name": Name},
	})
	return Plugin{Version: version, Files: files}, nil
}

// Marketplace returns a marketplace that holds only this plugin. Claude Code
// installs plugins from nowhere else.
func (p Plugin) Marketplace() Files {
	files := Files{".claude-plugin/marketplace.json": jsonText(object{
		"name": Name, "description": description, "owner": object{"name": Name},
		"plugins": []object{{"name": Name, "description": description, "source": "./" + Name}},
	})}
	for name, text := range p.Files {
		files[Name+"/"+name] = text
	}
	return files
}

// servers has the tools loaded up front. Deferred, they are out of reach of a
// role that lacks ToolSearch, and cost everyone else a turn.
func servers(program Program) object {
	return object{"mcpServers": object{Name: struct {
		Launch
		AlwaysLoad bool `json:"alwaysLoad"`
	}{program.Server(), true}}}
}

// hooks uses the form with args, which starts no shell.
func hooks(program Program) object {
	words := program.Words("hook")
	run := []object{{"type": "command", "command": words[0], "args": words[1:]}}
	always := []object{{"hooks": run}}
	return object{"hooks": object{
		"SessionStart":     always,
		"UserPromptSubmit": always,
		"PreToolUse":       []object{{"matcher": "*", "hooks": run}},
		"Stop":             always,
	}}
}

// agent always lists the tools, because an agent with no list gets them all.
func agent(role prompts.Role) string {
	tools := append([]string{}, role.Tools...)
	for _, call := range role.Calls {
		tools = append(tools, Server+"__"+call)
	}
	return markdown(object{"name": role.Name, "description": role.Description, "model": role.Model, "tools": tools}, role.Body)
}

// command keeps from the model the two workflows that change what it may do.
func command(workflow prompts.Workflow) string {
	settings := object{"description": workflow.Description}
	if workflow.ArgumentHint != "" {
		settings["argument-hint"] = workflow.ArgumentHint
	}
	if workflow.Name == "use-client" || workflow.Name == "mode" {
		settings["disable-model-invocation"] = true
	}
	return markdown(settings, workflow.Body)
}

// markdown writes each setting as JSON, which is YAML in which text stays text.
func markdown(settings object, body string) string {
	var front strings.Builder
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		fmt.Fprintf(&front, "%s: %s", key, encode(settings[key], ""))
	}
	return "---\n" + front.String() + "---\n\n" + strings.TrimSpace(body) + "\n"
}

func jsonText(value any) string { return encode(value, "  ") }

func encode(value any, indent string) string {
	var text strings.Builder
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", indent)
	if err := encoder.Encode(value); err != nil {
		panic(err) // this package encodes only text, in lists and maps
	}
	return text.String()
}
