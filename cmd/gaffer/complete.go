package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/tools"
)

func completeTools(_ *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	for _, tool := range tools.All() {
		if len(args) == 0 {
			names = append(names, cobra.CompletionWithDesc(tool.Name, tool.Description))
		}
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}

// completeProjects completes a project, and after it one of its gates.
func completeProjects(command *cobra.Command, args []string, _ string) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	err := withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
		ctx := command.Context()
		if len(args) == 0 {
			projects, err := s.Projects(ctx, person)
			for _, project := range projects {
				names = append(names, project.String())
			}
			return err
		}
		project, err := s.Project(ctx, person, args[0], os.Getwd)
		if err != nil || command.Args(command, append(args, "")) != nil {
			return err
		}
		policy, err := s.Current(ctx, project)
		for i := 0; err == nil && i < len(policy.Gates); i++ {
			names = append(names, policy.Gates[i].Name)
		}
		return err
	})(command, args)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
