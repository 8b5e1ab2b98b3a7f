// Command gaffer is an MCP server that gives Claude Code an engineering
// studio's state and rules, and takes no agent's word that work is done.
package main

import (
	"context"
	"errors"
	"os"
	"os/signal"
	"slices"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/github"
	"github.com/gaffer-mcp/gaffer/internal/hook"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
)

// The exit codes besides 0.
const (
	exitRefused = 1
	exitMisuse  = 2
)

func main() { os.Exit(run()) }

func run() int {
	// Claude Code waits for this before every tool call, so it does without the command tree and the signal handler.
	if slices.Equal(os.Args[1:], []string{"hook"}) {
		command := hookCommand()
		command.SetContext(context.Background())
		return conclude(command, command.RunE(command, nil))
	}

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
		installCommand(), uninstallCommand(), doctorCommand(), pluginCommand(), serviceCommand(), demoCommand(), versionCommand(),
		mcpCommand(), serveCommand(), callCommand(), hookCommand(), statusLineCommand(),
		statusCommand(), openCommand(), approveCommand(), mergeCommand(), reportCommand(), timeCommand(),
		runCommand(), progressCommand(), logsCommand(), stopCommand(),
		connectCommand(), outboxCommand(), linearCommand(),
		importCommand(), exportCommand(), backupCommand(), restoreCommand(), gcCommand(), offboardCommand(), repairCommand(), renameCommand(),
	)
	root.AddCommand(childCommands()...)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && !started {
		err = misuse{err}
	}
	return conclude(command, err)
}

// conclude prints a command's error, if it has one, and returns the exit code.
func conclude(command *cobra.Command, err error) int {
	if err == nil {
		return 0
	}
	complain(command, err)
	if errors.As(err, new(misuse)) {
		command.PrintErrf("See %s --help.\n", command.CommandPath())
		return exitMisuse
	}
	return exitRefused
}

// misuse is an error in the command line itself.
type misuse struct{ error }

// group makes a command that only holds others. It has a body, since cobra would otherwise take a misspelt one for a call for help.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{
		Use: name, Short: short, Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	command.AddCommand(commands...)
	return command
}

// runFunc is the body of a command.
type runFunc = func(*cobra.Command, []string) error

// withHome adapts a command that opens no database.
func withHome(do func(*cobra.Command, config.Home, []string) error) runFunc {
	return func(command *cobra.Command, args []string) error {
		home, err := config.FindHome()
		if err != nil {
			return err
		}
		return do(command, home, args)
	}
}

// withStudio adapts a command that works on the studio. Each start first
// completes any delivery that a crash interrupted.
func withStudio(do func(*cobra.Command, ship.Ship, []string) error) runFunc {
	return withHome(func(command *cobra.Command, home config.Home, args []string) error {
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
	})
}
