package main

import (
	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/records"
	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func offboardCommand() *cobra.Command {
	var yes, discard bool
	command := &cobra.Command{
		Use:   "offboard CLIENT FILE",
		Short: "Export a client, then remove its worktrees, transcripts and secrets",
		Long: "Export a client to FILE. Then, once you confirm, remove its worktrees, caches, logs, transcripts, evidence\n" +
			"and secrets, and pause its unattended work. Its repositories, branches, workspace and records stay.",
		Example: "  gaffer offboard acme ~/acme.tar.gz",
		Args:    cobra.ExactArgs(2),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			ask := newAsker(command, yes)
			if err := ask.ready("nothing was done"); err != nil {
				return err
			}
			plan, err := records.PlanDeparture(command.Context(), s, args[0], discard)
			if err == nil {
				err = export(command, s, plan.Client, args[1])
			}
			if err != nil {
				return err
			}
			sayList(command, "To remove", append(describeRemnants(plan.Going), plan.Secrets...))
			sayList(command, "To keep, unless you add --discard-unmerged", describeRemnants(plan.Staying))
			if yes, err := ask.confirm("Offboard " + plan.Client + "?"); !yes {
				say(command, "Nothing was removed.")
				return err
			}
			collected, err := plan.Offboard(command.Context(), s, person)
			if sayCollected(command, collected); err == nil {
				say(command, "\n%s has no secrets here now, and its unattended work is paused. Revoke its tokens where they were issued.", plan.Client)
			}
			return err
		}),
	}
	command.Flags().BoolVarP(&yes, "yes", "y", false, "remove without asking; needs no terminal")
	command.Flags().BoolVar(&discard, "discard-unmerged", false, "also remove worktrees with unmerged work; what is not committed is lost")
	return command
}
