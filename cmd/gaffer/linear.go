package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/linear"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func linearCommand() *cobra.Command {
	return group("linear", "Bring in issues from Linear", &cobra.Command{
		Use:               "pull [PROJECT [KEY...]]",
		Short:             "File a task for each open issue in a project's team, or for those named",
		Example:           "  gaffer linear pull\n  gaffer linear pull acme/shop ENG-12 ENG-14",
		ValidArgsFunction: completeProjects,
		RunE:              withStudio(pullBacklog),
	}, &cobra.Command{
		Use:     "route [KEY PROJECT]",
		Short:   "List the issues that fit no project, or give one its project",
		Example: "  gaffer linear route ENG-12 acme/shop",
		RunE:    thenDrain(routeIssue),
	})
}

func pullBacklog(command *cobra.Command, s ship.Ship, args []string) error {
	if len(args) == 0 {
		args = []string{""}
	}
	project, err := findProject(command.Context(), s, args[0])
	if err != nil {
		return err
	}
	pull, err := linear.New(outbox.New(s)).Pull(command.Context(), project, args[1:])
	if err != nil {
		return err
	}
	say(command, "%s: %d filed, %d here already.", project, pull.Filed, pull.Known)
	if pull.Others > 0 {
		say(command, "%d more may be another project's; to take one, give its key.", pull.Others)
	}
	return nil
}

func routeIssue(command *cobra.Command, s ship.Ship, args []string) error {
	ctx := command.Context()
	if len(args) == 0 {
		waiting, err := s.DB.UnroutedLinearIssues(ctx)
		for _, issue := range waiting {
			say(command, "%s  %s", issue.IssueKey, issue.Title)
		}
		if err == nil && len(waiting) == 0 {
			say(command, "No issue is waiting for a project.")
		}
		return err
	} else if len(args) != 2 {
		return misuse{errors.New("give an issue's key and a project, or neither")}
	}
	project, err := findProject(ctx, s, args[1])
	if err != nil {
		return err
	}
	task, err := linear.New(outbox.New(s)).Place(ctx, args[0], project)
	if err == nil {
		say(command, "%s is now %s in %s.", args[0], task, project)
	}
	return err
}
