package main

import (
	"errors"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/importer"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/records"
	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func importCommand() *cobra.Command {
	var options importer.Options
	command := &cobra.Command{
		Use:   "import PATH",
		Short: "Take in an export, or the work that another tool kept",
		Long: "Take in what gaffer export wrote, or a backlog: Task Master's tasks.json, a Backlog.md folder, beads' issues.jsonl or a CSV file.\n" +
			"Or take over a checkout of 10Legs/freelance-developer-harness, the Autopilot Server's queue.json, Fireteam's state/current.json\n" +
			"or Your Claude Engineer's .linear_project.json. For a file, the folder that holds it will do.\n" +
			"The source stays as it is, no brief is signed and no agent is started. Run it again to take in what was skipped, once that is put right.",
		Example: "  gaffer import ~/src/freelance-developer-harness\n  gaffer import ~/autopilot/data/queue.json --project acme/shop",
		Args:    cobra.ExactArgs(1),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			if path, err := config.Expand(args[0]); err == nil && records.IsArchive(path) {
				if options != (importer.Options{}) {
					return misuse{errors.New("an export names its own projects and starts no work; leave out --project and --unattended")}
				}
				return importExport(command, s, path)
			}
			log, err := importer.Import(command.Context(), queue.Queue{Ship: s}, args[0], options)
			if err != nil {
				return err
			}
			say(command, "Read %s.", log.Source)
			sayList(command, "Imported", log.Done)
			sayList(command, "To look at", log.Notes)
			sayList(command, "Skipped", log.Skipped)
			if len(log.Done) == 0 {
				say(command, "\nNothing new was imported.")
			}
			if log.Next != "" {
				say(command, "\n%s", log.Next)
			}
			return nil
		}),
	}
	command.Flags().StringVar(&options.Project, "project", "", "the `PROJECT` that takes a backlog or a state file's work")
	command.Flags().BoolVar(&options.Unattended, "unattended", false, "give a backlog's or a queue's pending tasks to the workers")
	_ = command.RegisterFlagCompletionFunc("project", func(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return completeProjects(command, nil, typed)
	}) // the flag was added above
	return command
}

func importExport(command *cobra.Command, s ship.Ship, path string) error {
	if err := refuseAgents(command); err != nil {
		return err
	}
	imported, err := records.Import(command.Context(), s, person, path)
	if err != nil {
		return err
	}
	say(command, "Imported %s.", path)
	sayProjects(command, imported.Projects)
	if imported.Raised != 0 {
		say(command, "Some of its tasks' ids were taken, so each is %d higher than it was. Branches keep their names.", imported.Raised)
	}
	say(command, "No command runs until you have seen and signed each brief here. Next: gaffer approve")
	return nil
}
