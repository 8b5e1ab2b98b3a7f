package main

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// watchCommand makes a command about the unattended work of one project, or of all.
func watchCommand(command *cobra.Command, do func(*cobra.Command, queue.Queue, []state.Project) error) *cobra.Command {
	var folder folderFlags
	folder.add(command)
	command.Args, command.ValidArgsFunction = cobra.MaximumNArgs(1), completeProjects
	command.RunE = withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
		projects, err := chosenProjects(command.Context(), s, args)
		if err == nil && folder.dir != "" {
			dir, _ := folder.path() // one that cannot be found holds no project
			if projects = s.ProjectsAt(projects, dir); len(projects) == 0 {
				err = fmt.Errorf("no goal has been started in %s; leave out --project-dir to see them all", dir)
			}
		}
		if err != nil {
			return err
		}
		return do(command, queue.Queue{Ship: s}, projects)
	})
	return command
}

func progressCommand() *cobra.Command {
	return watchCommand(&cobra.Command{
		Use:   "progress [PROJECT]",
		Short: "Show where goals and workers stand",
	}, func(command *cobra.Command, q queue.Queue, projects []state.Project) error {
		const mostRecent = 8
		ctx, shown := command.Context(), false
		for _, project := range projects {
			overview, err := q.Overview(ctx, project, 0)
			if err != nil {
				return err
			}
			if overview == nil {
				continue
			}
			shown = true
			say(command, "%s, in the last 24 hours: %s", project, describe(overview))
			if err := showRecent(command, q, []state.Project{project}, mostRecent); err != nil {
				return err
			}
		}
		if !shown {
			say(command, "No unattended work in the last 24 hours. Start some with gaffer run, or gaffer serve.")
		}
		return nil
	})
}

func describe(o *queue.Overview) string {
	lines := []string{o.Headline}
	add := func(label string, items ...string) {
		for _, item := range slices.DeleteFunc(items, func(item string) bool { return item == "" }) {
			lines = append(lines, fmt.Sprintf("  %-10s %s", label, item))
		}
	}
	add("delivered", o.Delivered...)
	add("blocked", o.Blocked...)
	add("working", o.Working...)
	add("paused", o.Paused)
	for _, goal := range o.Goals {
		add("goal", goal.ID+" on "+goal.Branch+": "+limit.Clip(goal.Goal, limit.Name))
		add("", goalLine(goal), goal.Outcome)
	}
	return strings.Join(lines, "\n")
}

func goalLine(g queue.GoalView) string {
	standing := g.State
	if g.Phase != "" {
		standing += " (" + g.Phase + ")"
	}
	return standing + ", " + g.Figures()
}

func showGoal(command *cobra.Command, q queue.Queue, project state.Project, id state.SprintID) error {
	ctx := context.WithoutCancel(command.Context())
	goal, err := q.DB.Goal(ctx, id)
	if err != nil {
		return err
	}
	view, err := q.ViewGoal(ctx, project, goal)
	say(command, "\n%s on %s: %s", view.ID, view.Branch, goalLine(view))
	switch view.State {
	case "met":
		say(command, "The goal is met: %s.\nLook it over, then merge it: gaffer merge %s", view.Outcome, view.ID)
	case "running":
		say(command, "Follow it with gaffer progress or gaffer logs -f, and end it with gaffer stop.")
	}
	return err
}

func logsCommand() *cobra.Command {
	var following bool
	var lines int
	command := watchCommand(&cobra.Command{
		Use:   "logs [PROJECT]",
		Short: "Show what agents and gaffer have been doing",
	}, func(command *cobra.Command, q queue.Queue, projects []state.Project) error {
		pulse, err := q.DB.Pulse(command.Context())
		if err := errors.Join(err, showRecent(command, q, projects, lines)); err != nil || !following {
			return err
		}
		return follow(command.Context(), command, q, projects, pulse.LastEvent)
	})
	command.Flags().BoolVarP(&following, "follow", "f", false, "keep showing new activity")
	command.Flags().IntVarP(&lines, "lines", "n", 50, "how many earlier lines to show")
	return command
}

func showRecent(command *cobra.Command, q queue.Queue, projects []state.Project, most int) error {
	var events []state.Event
	for _, project := range projects {
		const slack = 4 // for the events that are routine
		recent, err := q.DB.EventsSince(command.Context(), project.ID, 0, slack*int64(max(0, most)))
		if events = append(events, slices.DeleteFunc(recent, routine)...); err != nil {
			return err
		}
	}
	slices.SortFunc(events, func(a, b state.Event) int { return int(a.ID - b.ID) })
	for _, event := range events[max(0, len(events)-max(0, most)):] {
		showEvent(command, event)
	}
	return nil
}

// follow shows the projects' events after one, until ctx ends.
func follow(ctx context.Context, command *cobra.Command, q queue.Queue, projects []state.Project, after int64) error {
	lasting := context.WithoutCancel(ctx)
	for {
		ending := ctx.Err() != nil
		events, err := q.DB.EventsAfter(lasting, after)
		if err != nil || ending && len(events) == 0 {
			return err
		}
		for _, event := range events {
			after = event.ID
			if !routine(event) && slices.ContainsFunc(projects, func(p state.Project) bool { return p.ID == event.ProjectID }) {
				showEvent(command, event)
			}
		}
		if len(events) == 0 {
			time.Sleep(100 * time.Millisecond)
		}
	}
}

// routine reports whether an event is for the audit trail alone: the next one says as much.
func routine(e state.Event) bool {
	switch e.Kind {
	case "started", "claimed", "closed":
		return true
	case string(state.StatusPassed):
		return e.Detail == "set-up"
	case "run ended":
		return strings.Contains(e.Detail, ", finished, ") && !strings.Contains(e.Detail, ":")
	}
	return false
}

func showEvent(command *cobra.Command, e state.Event) {
	const width = 110
	at, what := e.CreatedAt.Local().Format(time.TimeOnly), limit.Clip(strings.Join(strings.Fields(e.Detail), " "), width)
	if e.Kind == "goal" {
		say(command, "%s == %s", at, what)
		return
	}
	task := ""
	if e.TaskID != 0 {
		task = e.TaskID.String()
	}
	say(command, "%s", strings.TrimSpace(fmt.Sprintf("%s    %-4s %-9s %s", at, task, e.Kind, what)))
}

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
				if view, viewErr := q.ViewGoal(ctx, project, goal); view.State == "running" {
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
