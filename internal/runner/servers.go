package runner

import (
	"context"
	"os"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
)

// standIn is what claude is told to run for one of the project's MCP servers.
// Only [Shell] knows the word, so the server cannot start outside the sandbox.
func standIn(name string) string { return "/gaffer-mcp-server/" + name }

func standIns(servers config.Servers) map[string]string {
	words := map[string]string{}
	for name := range servers {
		words[name] = standIn(name)
	}
	return words
}

func serverCommands(servers config.Servers) map[string]string {
	commands := map[string]string{}
	for name, command := range servers {
		commands[standIn(name)] = command
	}
	return commands
}

// serve runs an MCP server in the sandbox. It cannot write the worktree: it lives beside
// the file tools, and could otherwise swap a file for a link between the guard's look and theirs.
func (f fence) serve(ctx context.Context, command string) (int, error) {
	f.Sandbox.ReadOnly = true
	exit, _, err := sandbox.Run(ctx, f.Sandbox, proc.Command{
		Args: []string{"/bin/sh", "-c", command}, Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Timeout: 24 * time.Hour,
	})
	return exit, err
}
