package main

import (
	"context"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// person is the actor of the commands that are only for people.
var person = state.Actor{Door: "terminal", Person: true}

// caller identifies a script or an agent by what its shell's environment says.
func caller(ctx context.Context, s ship.Ship) (context.Context, state.Actor, error) {
	return session.In(s.Config.Home).Identify(ctx, state.Actor{Door: "call"}, session.FromEnvironment())
}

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
