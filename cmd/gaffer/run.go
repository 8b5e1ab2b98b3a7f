package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// specFile is where a folder may hold its own goal.
const specFile = "app_spec.txt"

func runCommand() *cobra.Command {
	var folder folderFlags
	var wish queue.Wish
	var spec string
	var detach bool
	command := &cobra.Command{
		Use:   "run --project-dir FOLDER --prompt GOAL",
		Short: "Work unattended until a goal is met",
		Long: "Work unattended, on a branch of its own, until the checks pass and enough independent reviews in a row find the goal met.\n" +
			"The goal is --prompt, or --spec, or the folder's " + specFile + ". The same command again resumes.",
		Example: `  gaffer run --project-dir ~/code/wordcount --prompt "A Go command that counts the words in files"`,
		Args:    cobra.NoArgs,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, _ []string) error {
			ctx, q := command.Context(), queue.Queue{Ship: s}
			dir, err := folder.path()
			if err != nil {
				return err
			}
			if wish.Prompt, err = readGoal(wish.Prompt, spec, dir); err != nil {
				return err
			}
			if err := queue.Equipped(ctx); err != nil {
				return err
			}
			who := person
			if inAgentShell() {
				if _, who, err = caller(ctx, s); err != nil {
					return err
				}
			}
			project, head, err := q.ProjectFor(ctx, who, dir, wish)
			if err != nil {
				return err
			}
			goal, err := q.SetGoal(ctx, who, project, wish, head)
			switch {
			case err != nil:
				return err
			case detach:
				err = q.StartGoal(ctx, goal)
			default:
				err = whileSending(command, s, func() error { return pursue(command, q, project, goal) })
			}
			return errors.Join(showGoal(command, q, project, goal.SprintID), err)
		}),
	}
	folder.add(command)
	flags := command.Flags()
	flags.StringVar(&wish.Prompt, "prompt", "", "the `GOAL`")
	flags.StringVar(&spec, "spec", "", "a `FILE` that holds the goal")
	flags.StringVar(&wish.Model, "model", "", "the `MODEL` for every phase")
	flags.Float64Var(&wish.Budget, "budget", 0, "the most that the goal may cost in all, in `DOLLARS` (default goal_budget in config.toml)")
	flags.IntVar(&wish.MaxIterations, "max-iterations", 0, "stop after `N` cycles of planning, work and review (default 10)")
	flags.IntVar(&wish.MaxTasks, "max-tasks", 0, fmt.Sprintf("plan at most `N` tasks in all (default %d)", limit.SprintTasks))
	flags.BoolVar(&detach, "detach", false, "go on in the background")
	command.MarkFlagsMutuallyExclusive("prompt", "spec")
	_ = command.MarkFlagRequired("project-dir") // it was added above
	return command
}

func readGoal(prompt, spec, dir string) (string, error) {
	if prompt != "" {
		return prompt, nil
	}
	text, err := workspace.ReadText(cmp.Or(spec, filepath.Join(dir, specFile)))
	if spec == "" && errors.Is(err, fs.ErrNotExist) {
		err = misuse{fmt.Errorf("there is no goal; give --prompt or --spec, or put one in %s", filepath.Join(dir, specFile))}
	}
	return text, err
}

// pursue works on a goal in this process, and shows its activity meanwhile.
func pursue(command *cobra.Command, q queue.Queue, project state.Project, goal state.Goal) error {
	ctx := command.Context()
	r, err := newRunner(command, q.Ship)
	if err != nil {
		return err
	}
	pulse, err := q.DB.Pulse(ctx)
	if err != nil {
		return err
	}
	following, stop := context.WithCancel(context.WithoutCancel(ctx))
	followed := make(chan error)
	go func() { followed <- follow(following, command, q, []state.Project{project}, pulse.LastEvent) }()
	if err = r.Pursue(ctx, goal.SprintID); err != nil {
		err = fmt.Errorf("the goal is not met: %w", err)
	}
	stop()
	return errors.Join(err, <-followed)
}
