// Package claude runs the user's own claude program without a terminal, and
// says how each run ended and what it cost.
package claude

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"
)

// Limits for a [Launch] that sets none.
const (
	defaultTimeLimit = time.Hour
	// A healthy run can be silent for seven minutes, and a shell command for ten.
	defaultStallLimit = 15 * time.Minute
)

// Launch describes one run. Nothing is loaded from the settings, hooks,
// CLAUDE.md or .mcp.json of the repository or the user.
type Launch struct {
	Binary string
	// Dir is where the agent works. Its file tools are held to it.
	Dir string
	// Private is a folder that the agent cannot see. The run's configuration,
	// tokens included, lies there until the run ends.
	Private string

	Prompt string
	// SystemPrompt is added to claude's own.
	SystemPrompt string
	Model        string
	// Schema is the JSON Schema of [Result.Output].
	Schema json.RawMessage

	// MaxTurns and Allowance, which is in dollars, have no limit when zero.
	MaxTurns  int
	Allowance float64
	// TimeLimit bounds the run, and StallLimit a silence within it.
	TimeLimit, StallLimit time.Duration

	// Tools names all the built-in tools that the agent has, such as Bash and Edit.
	Tools []string
	// Gaffer is the MCP server that the run cannot do without, if it has a URL.
	Gaffer Endpoint
	// Servers are more MCP servers, by name. Each is a command on stdio, which passes through ShellPrefix.
	Servers map[string]string
	// Hook is a program and its arguments, asked before each use of a tool.
	// It does not pass through ShellPrefix.
	Hook []string
	// ShellPrefix is a program that is given each shell command as its one
	// argument. It inherits claude's credentials, and must not pass them on.
	ShellPrefix string

	// Environ is filtered down to what claude needs. Extra is added as it is.
	Environ, Extra []string
	// Profile is the folder that holds the client's login.
	Profile string
	Billing Billing

	// Started is given the identity of the process, for [proc.KillFamily]. An error ends the run.
	Started func(identity string) error
	// OnEvent is called in order, on the goroutine that called Run.
	OnEvent func(Event)
	// Transcript gets the start of claude's output, without the fragments of unfinished messages.
	Transcript io.Writer
}

// Endpoint is an MCP server over HTTP, with its bearer token.
type Endpoint struct{ URL, Token string }

// Run returns once claude and the processes that it started have ended.
// Cancelling ctx stops the run. An error means that it never got going.
func (l Launch) Run(ctx context.Context) (Result, error) {
	if l.Dir == "" || l.Private == "" {
		return Result{}, errors.New("a run needs a working folder and a private one; give both")
	}
	if _, err := os.Stat(l.Dir); err != nil {
		return Result{}, fmt.Errorf("the run has no working folder: %w", err)
	}
	if l.Allowance < 0 {
		return Result{}, fmt.Errorf("the run's allowance is $%.2f; raise the budget", l.Allowance)
	}
	env, err := l.environment()
	if err != nil {
		return Result{}, err
	}
	folder, err := os.MkdirTemp(l.Private, "launch-")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(folder)
	args, err := l.arguments(folder)
	if err != nil {
		return Result{}, err
	}
	prompt := l.Prompt
	if strings.HasPrefix(strings.TrimSpace(prompt), "/") { // claude would take it for one of its own commands
		prompt = "Your task:\n" + prompt
	}
	child, err := start(args, l.Dir, env, prompt)
	if err != nil {
		return Result{}, cannotRun(l.Binary, err)
	}
	defer child.close()
	if l.Started != nil {
		if err := l.Started(child.identity); err != nil {
			return Result{}, err
		}
	}
	return l.watch(ctx, child), nil
}
