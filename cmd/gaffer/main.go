// Command gaffer is an MCP server that gives Claude Code an engineering
// studio's state and rules, and takes no agent's word that work is done.
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/github"
	"github.com/gaffer-mcp/gaffer/internal/hook"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// The exit codes besides 0.
const (
	exitRefused = 1
	exitMisuse  = 2
)

func main() { os.Exit(run()) }

func run() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once

	started := false
	root := &cobra.Command{
		Use:           "gaffer",
		Short:         "An engineering studio for Claude Code that demands proof",
		Version:       version(),
		SilenceUsage:  true,
		SilenceErrors: true,
		PersistentPreRunE: func(command *cobra.Command, _ []string) error {
			started = true
			if hook.ForPeople(strings.Fields(command.CommandPath())[1:]) != "" {
				return refuseAgents(command)
			}
			return nil
		},
	}
	root.AddCommand(
		mcpCommand(), serveCommand(), openCommand(), callCommand(), statusCommand(), approveCommand(), mergeCommand(),
		connectCommand(), outboxCommand(), linearCommand(), demoCommand(), versionCommand(), jobCommand(), scanCommand(), browseCommand(),
	)
	root.AddCommand(slices.Concat(hookCommands(), unattendedCommands(), setupCommands(), recordCommands())...)
	command, err := root.ExecuteContextC(ctx)
	if err == nil {
		return 0
	}
	fmt.Fprintln(os.Stderr, "gaffer:", gate.Printable(err.Error()))
	if !started || errors.As(err, new(misuse)) {
		fmt.Fprintf(os.Stderr, "See %s --help.\n", command.CommandPath())
		return exitMisuse
	}
	return exitRefused
}

// misuse is an error in the command line itself.
type misuse struct{ error }

// withStudio adapts a command that works on the studio. Each start first
// completes any delivery that a crash interrupted.
func withStudio(do func(*cobra.Command, ship.Ship, []string) error) func(*cobra.Command, []string) error {
	return func(command *cobra.Command, args []string) error {
		home, err := config.FindHome()
		if err != nil {
			return err
		}
		opened, err := studio.Open(command.Context(), home)
		if err != nil {
			return err
		}
		defer opened.Close()
		opened.Logins = github.Login
		s := ship.Ship{Studio: opened}
		if err := s.Recover(command.Context()); err != nil {
			return err
		}
		return do(command, s, args)
	}
}

// person is the actor of the commands that are only for people.
var person = state.Actor{Door: "terminal", Person: true}

func inAgentShell() bool {
	_, set := os.LookupEnv("CLAUDECODE")
	return set
}

func refuseAgents(command *cobra.Command) error {
	if inAgentShell() {
		return fmt.Errorf("%s is for a person, and this is an agent's shell (CLAUDECODE is set); ask the person to run it in their own terminal",
			command.CommandPath())
	}
	return nil
}

// say prints a line that may hold other people's text.
func say(command *cobra.Command, format string, args ...any) {
	fmt.Fprintln(command.OutOrStdout(), gate.Printable(fmt.Sprintf(format, args...)))
}
