package main

import (
	"context"
	"encoding/json"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// overview is one project in gaffer status.
type overview struct {
	Unattended *queue.Overview `json:"unattended,omitempty"`
	studio.Status
	Active []activeTask `json:"active,omitempty"`
}

type activeTask struct {
	ID    string `json:"id"`
	Title string `json:"title"`
}

func statusCommand() *cobra.Command {
	var asJSON bool
	var since string
	command := &cobra.Command{
		Use:               "status [PROJECT]",
		Short:             "Show what is going on and what waits for you",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeProjects,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			from, err := studio.ParseSince(since)
			if err != nil {
				return misuse{err}
			}
			all, err := survey(command.Context(), s, args, from)
			switch {
			case err != nil:
				return err
			case asJSON:
				return json.NewEncoder(command.OutOrStdout()).Encode(map[string][]overview{"projects": all})
			case len(all) == 0:
				say(command, "No project yet. Ask Claude to onboard a client, or run: gaffer call onboard_client '{\"client\": \"NAME\", \"repo\": \"PATH\"}'")
			}
			for _, project := range all {
				say(command, "%s", project)
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	command.Flags().StringVar(&since, "since", "", "also show the audit trail since a date, or a `time` ago such as 8h or 3d")
	return command
}

func survey(ctx context.Context, s ship.Ship, args []string, since state.Time) ([]overview, error) {
	const mostActive = 20
	projects, err := chosenProjects(ctx, s, args)
	if err != nil {
		return nil, err
	}
	all := make([]overview, len(projects))
	for i, project := range projects {
		if all[i].Status, err = s.Survey(ctx, person, project, 0); err != nil {
			return nil, err
		}
		if all[i].Events, err = s.Trail(ctx, project, since, math.MaxInt64); err != nil {
			return nil, err
		}
		if all[i].Unattended, err = (queue.Queue{Ship: s}).Overview(ctx, project, since); err != nil {
			return nil, err
		}
		all[i].Claims = nil // tokens are for their holders
		lines, err := s.DB.List(ctx, state.Filter{Project: project.ID, State: state.Active}, state.Line{}, mostActive)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			all[i].Active = append(all[i].Active, activeTask{ID: line.ID.String(), Title: line.Title})
		}
	}
	return all, nil
}

func (o overview) String() string {
	var text strings.Builder
	row := func(label, format string, args ...any) {
		fmt.Fprintln(&text, labelled(label, 8, fmt.Sprintf(format, args...)))
	}
	fmt.Fprintf(&text, "%s  (%s)\n", o.Project, o.Repo)

	if o.Unattended != nil {
		fmt.Fprintln(&text, "  workers ", strings.ReplaceAll(describeUnattended(o.Unattended), "\n", "\n  "))
	}

	var gates, counts []string
	for _, g := range o.Gates {
		word := string(g.Status)
		if g.Verdict == state.VerdictWaived && g.Passed() {
			word = fmt.Sprintf("waived (%s)", g.Notes)
		}
		if g.Proposal != "" {
			word += " but edited since"
		}
		gates = append(gates, g.Gate+" "+word)
	}
	row("gates", "%s", strings.Join(gates, ", "))
	if o.Sprint != nil && o.Sprint.Open {
		row("sprint", "%s: %s", o.Sprint.ID, o.Sprint.Goal)
	}
	for _, name := range append(state.TaskStates(), "ready") {
		if n := o.Counts[string(name)]; n > 0 || name == "ready" {
			counts = append(counts, fmt.Sprint(n, " ", name))
		}
	}
	row("tasks", "%s", strings.Join(counts, ", "))
	for _, task := range o.Active {
		row("active", "%s %s", task.ID, task.Title)
	}
	for _, wait := range o.Waiting {
		if wait.For == studio.ForPerson {
			row("for you", "%s", wait.What)
		} else {
			row("waiting", "the %s is to %s", wait.For, wait.What)
		}
	}
	for _, event := range o.Events {
		row("", "%s", event)
	}
	return text.String()
}
