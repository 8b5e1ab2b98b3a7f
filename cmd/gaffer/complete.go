package main

import (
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

// completeProjects completes the first argument with a project.
func completeProjects(command *cobra.Command, args []string, _ string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) > 0 {
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return completeFrom(command, func(s ship.Ship) (names []cobra.Completion, err error) {
		projects, err := s.Projects(command.Context(), person)
		for _, project := range projects {
			names = append(names, project.String())
		}
		return names, err
	})
}

// completeGates completes a project, and after it one of its gates.
func completeGates(command *cobra.Command, args []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
	if len(args) != 1 {
		return completeProjects(command, args, typed)
	}
	return completeFrom(command, func(s ship.Ship) (names []cobra.Completion, err error) {
		project, err := findProject(command.Context(), s, args[0])
		if err != nil {
			return nil, err
		}
		policy, err := s.Current(command.Context(), project)
		for i := 0; err == nil && i < len(policy.Gates); i++ {
			names = append(names, policy.Gates[i].Name)
		}
		return names, err
	})
}

func completeFrom(command *cobra.Command, list func(ship.Ship) ([]cobra.Completion, error)) (names []cobra.Completion, _ cobra.ShellCompDirective) {
	err := withStudio(func(_ *cobra.Command, s ship.Ship, _ []string) (err error) {
		names, err = list(s)
		return err
	})(command, nil)
	if err != nil {
		return nil, cobra.ShellCompDirectiveError
	}
	return names, cobra.ShellCompDirectiveNoFileComp
}
