package main

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

func timeCommand() *cobra.Command {
	return group("time", "Enter time that gaffer cannot see, such as meetings", addTimeCommand(), listTimeCommand(), removeTimeCommand())
}

func addTimeCommand() *cobra.Command {
	var typedProject, typedTask, typedDate string
	command := &cobra.Command{
		Use:     "add LENGTH NOTE",
		Short:   "Add time to a project. The client reads the note",
		Example: `  gaffer time add 1h30m "Planning call" --project acme/shop --date yesterday`,
		Args:    cobra.MinimumNArgs(2),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			ctx := command.Context()
			length, lengthErr := report.ParseMinutes(args[0])
			date, dateErr := report.ParseDay(typedDate)
			if err := cmp.Or(lengthErr, dateErr); err != nil {
				return misuse{err}
			}
			if _, err := report.ParseMinutes(args[1]); err == nil {
				return misuse{fmt.Errorf("%s %s is two lengths of time; write them as one, such as 1h30m", args[0], args[1])}
			}
			var project state.Project
			var task state.Task
			var err error
			if typedTask != "" && typedProject == "" {
				task, project, err = s.Task(ctx, person, typedTask)
			} else if project, err = findProject(ctx, s, typedProject); err == nil && typedTask != "" {
				task, err = s.TaskIn(ctx, project, typedTask)
			}
			if err != nil {
				return err
			}
			entry, err := report.AddTime(ctx, s.Studio, person, project.ID, task.ID, date, length, strings.Join(args[1:], " "))
			if err == nil {
				say(command, "Added to %s:\n%s", project, entryLine(entry))
			}
			return err
		}),
	}
	command.Flags().StringVar(&typedProject, "project", "", "the `PROJECT` (default: the task's, or this folder's)")
	command.Flags().StringVar(&typedTask, "task", "", "the task's `ID`, if the time was for one")
	command.Flags().StringVar(&typedDate, "date", "", "the `DATE` (default: today)")
	return command
}

func listTimeCommand() *cobra.Command {
	var dates periodFlags
	command := &cobra.Command{
		Use:               "list [PROJECT]",
		Short:             "List the time that was entered, by default this month's",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeProjects,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			period, err := dates.period()
			if err != nil {
				return misuse{err}
			}
			project, err := findProject(command.Context(), s, strings.Join(args, ""))
			if err != nil {
				return err
			}
			entries, period, err := report.TimeEntries(command.Context(), s.Studio, project, period)
			if err != nil {
				return err
			}
			var total report.Minutes
			for _, entry := range entries {
				total += report.Minutes(entry.Minutes)
				say(command, "%s", entryLine(entry))
			}
			say(command, "%s entered for %s, %s.", total, project, period)
			return nil
		}),
	}
	dates.addTo(command)
	return command
}

func removeTimeCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "remove NUMBER",
		Short: "Take an entry back",
		Args:  cobra.ExactArgs(1),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			id, err := strconv.ParseInt(args[0], 10, 64)
			if err != nil {
				return misuse{fmt.Errorf("%.40q is not an entry's number; gaffer time list shows them", args[0])}
			}
			entry, err := report.RemoveTime(command.Context(), s.Studio, person, id)
			if err == nil {
				say(command, "Removed:\n%s", entryLine(entry))
			}
			return err
		}),
	}
}

func entryLine(e state.TimeEntry) string {
	if e.TaskID != 0 {
		e.Note = e.TaskID.String() + ": " + e.Note
	}
	return fmt.Sprintf("%4d  %s  %5s  %s", e.ID, e.Day, report.Minutes(e.Minutes), e.Note)
}
