package main

import (
	"context"
	"os"

	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// findProject returns the project that a person typed, or with nothing typed the one that the working folder implies.
func findProject(ctx context.Context, s ship.Ship, typed string) (state.Project, error) {
	return s.Project(ctx, person, typed, os.Getwd)
}

// chosenProjects returns the project that args begins with, or else all of them.
func chosenProjects(ctx context.Context, s ship.Ship, args []string) ([]state.Project, error) {
	if len(args) == 0 {
		return s.Projects(ctx, person)
	}
	project, err := findProject(ctx, s, args[0])
	if err != nil {
		return nil, err
	}
	return []state.Project{project}, nil
}
