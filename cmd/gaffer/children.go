package main

import (
	"os"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/runner"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// childCommands are hidden, since only gaffer starts them.
func childCommands() []*cobra.Command {
	return []*cobra.Command{
		{Use: job.Command, Hidden: true, RunE: func(command *cobra.Command, _ []string) error {
			return job.Serve(command.Context(), command.InOrStdin())
		}},
		{Use: browser.Command, Hidden: true, RunE: func(command *cobra.Command, _ []string) error {
			return browser.Serve(command.Context(), command.InOrStdin(), command.OutOrStdout())
		}},
		{Use: gate.ScanCommand, Hidden: true, RunE: func(command *cobra.Command, _ []string) error {
			return gate.ServeScan(command.InOrStdin(), command.OutOrStdout())
		}},
		detached(queue.WorkCommand, func(command *cobra.Command, r *runner.Runner, slots int) error {
			return r.Work(command.Context(), slots, true)
		}),
		detached(queue.GoalCommand, func(command *cobra.Command, r *runner.Runner, id int) error {
			return r.Pursue(command.Context(), state.SprintID(id))
		}),
		exiting(sandbox.RelayCommand, 1, func(_ *cobra.Command, args []string) (int, error) { return sandbox.Relay(args), nil }),
		exiting(runner.ShellCommand, 2, func(command *cobra.Command, args []string) (int, error) {
			return runner.Shell(command.Context(), args[0], args[1])
		}),
		exiting(runner.GuardCommand, 1, func(command *cobra.Command, args []string) (int, error) {
			return 0, runner.Guard(command.Context(), args[0], limit.Reader(command.InOrStdin(), limit.Message))
		}),
	}
}

// detached makes a command for unattended work that outlives its caller. Its one argument is a number.
func detached(name string, do func(*cobra.Command, *runner.Runner, int) error) *cobra.Command {
	return &cobra.Command{Use: name, Hidden: true, Args: cobra.ExactArgs(1), RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
		n, err := strconv.Atoi(args[0])
		if err != nil {
			return err
		}
		r, err := newRunner(command, s)
		if err != nil {
			return err
		}
		return whileSending(command, s, func() error { return do(command, r, n) })
	})}
}

// exiting makes a command that chooses its exit code. An error is code 2, the
// one by which a hook makes Claude Code deny a call.
func exiting(name string, arguments int, do func(*cobra.Command, []string) (int, error)) *cobra.Command {
	return &cobra.Command{Use: name, Hidden: true, DisableFlagParsing: true, Args: cobra.MinimumNArgs(arguments), Run: func(command *cobra.Command, args []string) {
		code, err := do(command, args)
		if err != nil {
			complain(command, err)
			code = exitMisuse
		}
		os.Exit(code)
	}}
}
