package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
)

func stopCommand() *cobra.Command {
	return watchCommand(&cobra.Command{
		Use:   "stop [PROJECT]",
		Short: "Stop goals, and with no project the detached workers too",
		Long:  "Stop a project's goals, or with no project every goal and the detached workers. Their files are kept, and starting them again resumes.",
	}, func(command *cobra.Command, q queue.Queue, projects []state.Project) error {
		ctx := command.Context()
		for _, project := range projects {
			goals, err := q.DB.Goals(ctx, project.ID)
			for _, goal := range goals {
				if view, viewErr := q.ViewGoal(ctx, project, goal); view.State == queue.GoalRunning {
					err = errors.Join(err, viewErr, q.StopGoal(ctx, goal))
					say(command, "Stopped %s.", view.ID)
				}
			}
			if err != nil {
				return err
			}
		}
		if command.Flags().NArg() > 0 || command.Flags().Changed("project-dir") {
			say(command, "No goal is running there now.")
			return nil
		}
		err := q.StopWorkers(ctx)
		say(command, "No goal or detached worker is running now.")
		return err
	})
}
