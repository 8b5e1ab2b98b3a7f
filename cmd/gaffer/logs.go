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
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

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
	at, what := e.CreatedAt.Local().Format(time.TimeOnly), limit.Clip(words.OneLine(e.Detail), width)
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
