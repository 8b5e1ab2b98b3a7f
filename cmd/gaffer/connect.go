package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/connect"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/slack"
)

func connectCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "connect linear|github|slack",
		Short: "Set up Linear, GitHub or Slack",
		Example: "  gaffer connect slack --client acme\n  gaffer connect github --from-gh\n" +
			"  gaffer connect linear --team ENG < key.txt",
		Args: cobra.ArbitraryArgs,
		RunE: func(*cobra.Command, []string) error {
			return misuse{errors.New("name the service: linear, github or slack")}
		},
	}
	command.AddCommand(connectLinear(), connectGitHub(), connectSlack())
	return command
}

func connectLinear() *cobra.Command {
	var flow connect.Linear
	command := flowCommand("linear", &flow, "Give gaffer a Linear key or OAuth app, and choose a team",
		"the API key or the app's client secret, then any webhook secret")
	flags := command.Flags()
	flags.StringVar(&flow.Team, "team", "", "the team's `KEY`, or shared for the one set for all clients")
	flags.StringVar(&flow.ClientID, "client-id", "", "use the OAuth app with this client `ID` in place of a key")
	flags.StringVar(&flow.Label, "label", "", "the `LABEL` that hands an issue to gaffer")
	flags.StringVar(&flow.BotUser, "bot-user", "", "the `ID` of the member whose issues gaffer works on")
	return command
}

func connectGitHub() *cobra.Command {
	var flow connect.GitHub
	command := flowCommand("github", &flow, "Give gaffer a GitHub token", "the token, then any webhook secret")
	flags := command.Flags()
	flags.BoolVar(&flow.FromGH, "from-gh", false, "take the token that gh is logged in with")
	flags.StringVar(&flow.Repo, "repo", "", "`OWNER/NAME`, for a project with no origin")
	flags.StringVar(&flow.API, "api-url", "", "the `ADDRESS` of a GitHub Enterprise Server")
	return command
}

func connectSlack() *cobra.Command {
	var flow connect.Slack
	command := flowCommand("slack", &flow, "Give gaffer a Slack bot token, and choose a channel and approvers",
		"the bot token, then any app-level token or signing secret")
	flags := command.Flags()
	flags.StringVar(&flow.Channel, "channel", "", "the channel's `NAME` or id, or shared for the one set for all clients")
	flags.StringVar(&flow.Approvers, "approvers", "", "the member `IDS` of those who may sign gates, with commas between")
	manifest, run := flags.Bool("manifest", false, "only print the manifest from which Slack makes the app"), command.RunE
	command.RunE = func(command *cobra.Command, args []string) error {
		if *manifest {
			say(command, "%s", slack.Manifest())
			return nil
		}
		return run(command, args)
	}
	return command
}

// flowCommand makes a service's command, with what all three share.
func flowCommand(service string, flow connect.Flow, short, secrets string) *cobra.Command {
	command := &cobra.Command{
		Use:   service,
		Short: short,
		Long: short + ". Nothing is saved until it has been tried.\n\nWith no terminal, flags give the choices, and standard input " +
			"gives one secret a line:\n" + secrets + ". An empty line keeps the present one.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 { // which may well be a token, so it is not repeated
				return errors.New("a token is never an argument, where others could read it; type it at the prompt, or give it on standard input")
			}
			return nil
		},
	}
	client := command.Flags().String("client", "", "set it up for this `CLIENT` alone")
	project := command.Flags().String("project", "", "set it up for this `CLIENT/PROJECT` alone")
	disconnect := command.Flags().Bool("disconnect", false, "forget the saved settings, and what was yet to be sent")
	command.RunE = withStudio(func(command *cobra.Command, s ship.Ship, _ []string) error {
		ctx, given := command.Context(), command.Flags().Changed
		if given("client") && given("project") || *client+*project == "" && (given("client") || given("project")) {
			return misuse{errors.New("give --client CLIENT or --project CLIENT/PROJECT, or neither for all clients")}
		}
		dialogue := connect.NewDialogue(ctx, os.Stdin, command.OutOrStdout(), command.ErrOrStderr())
		session, err := connect.Begin(ctx, outbox.New(s, services()...), dialogue, *client, *project)
		switch {
		case err != nil:
			return err
		case *disconnect:
			return session.Disconnect(ctx, flow)
		}
		return session.Connect(ctx, flow)
	})
	return command
}
