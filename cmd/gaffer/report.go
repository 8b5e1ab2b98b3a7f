package main

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func reportCommand() *cobra.Command {
	var client, show string
	var dates periodFlags
	command := &cobra.Command{
		Use:   "report [PROJECT]",
		Short: "Write a client's statement, as a page to send and as CSV",
		Long: "Write what was delivered in a period with its proof, what is next, and the time spent.\n" +
			"The period is this month so far, unless you give one. No money shows, unless --show or config.toml says so.",
		Example:           "  gaffer report acme/shop\n  gaffer report --client acme --month 2026-03 --show fees",
		Args:              cobra.MaximumNArgs(1),
		ValidArgsFunction: completeProjects,
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			period, periodErr := dates.period()
			disclosure, showErr := config.ParseDisclosure(show)
			if err := cmp.Or(periodErr, showErr); err != nil {
				return misuse{err}
			}
			order := report.Order{Client: client, Period: period, Show: disclosure}
			if client == "" {
				project, err := findProject(command.Context(), s, strings.Join(args, ""))
				if err != nil {
					return err
				}
				order.Client, order.Project = project.Client, project.ID
			} else if len(args) > 0 {
				return misuse{errors.New("both a project and --client are given; give one of them")}
			}
			written, err := report.WriteStatement(command.Context(), s, order)
			if err != nil {
				return err
			}
			for _, warning := range written.Warnings {
				say(command, "Note: %s.", warning)
			}
			say(command, "Wrote the statement for %s:\n%s\n%s", written.Period, written.HTML, written.CSV)
			return nil
		}),
	}
	command.Flags().StringVar(&client, "client", "", "cover all the projects of this `CLIENT`")
	command.Flags().StringVar(&show, "show", "", "`WHAT` to show: time, fees as well, or model costs too (time, fees, costs)")
	dates.addTo(command)
	return command
}
