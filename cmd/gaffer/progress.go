package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
)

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
			say(command, "%s, in the last 24 hours: %s", project, describeUnattended(overview))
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

func describeUnattended(o *queue.Overview) string {
	lines := []string{o.Headline}
	add := func(label string, items ...string) {
		for _, item := range slices.DeleteFunc(items, func(item string) bool { return item == "" }) {
			lines = append(lines, labelled(label, 10, item))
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

// labelled sets text beside a label of the given width, with its later lines under its first.
func labelled(label string, width int, text string) string {
	margin := fmt.Sprintf("  %-*s ", width, label)
	return margin + strings.ReplaceAll(text, "\n", "\n"+strings.Repeat(" ", len(margin)))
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
	case queue.GoalMet:
		say(command, "The goal is met: %s.\nLook it over, then merge it: gaffer merge %s", view.Outcome, view.ID)
	case queue.GoalRunning:
		say(command, "Follow it with gaffer progress or gaffer logs -f, and end it with gaffer stop.")
	}
	return err
}
