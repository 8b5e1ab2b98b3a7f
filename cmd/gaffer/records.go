package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/importer"
	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func recordCommands() []*cobra.Command { return []*cobra.Command{importCommand()} }

func importCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "import PATH",
		Short: "Take over the clients, documents and sprints of another tool",
		Long: "Take over a checkout of 10Legs/freelance-developer-harness: its clients, documents, patterns and sprints.\n" +
			"The checkout stays as it is, and nothing is signed. Run it again to take in what was skipped, once that is put right.",
		Example: "  gaffer import ~/src/freelance-developer-harness",
		Args:    cobra.ExactArgs(1),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			log, err := importer.Import(command.Context(), s.Studio, args[0])
			if err != nil {
				return err
			}
			list := func(heading string, lines []string) {
				if len(lines) > 0 {
					say(command, "\n%s:\n  %s", heading, strings.Join(lines, "\n  "))
				}
			}
			say(command, "Read %s, a checkout of %s.", args[0], log.Format)
			list("Imported", log.Done)
			list("To look at", log.Notes)
			list("Skipped", log.Skipped)
			if len(log.Done) == 0 {
				say(command, "\nNothing new was imported.")
			} else {
				say(command, "\nNothing is signed yet. Next: gaffer approve")
			}
			return nil
		}),
	}
}
