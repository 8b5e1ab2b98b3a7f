package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/importer"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/records"
	"github.com/gaffer-mcp/gaffer/internal/ship"
)

func recordCommands() []*cobra.Command {
	return []*cobra.Command{
		importCommand(), exportCommand(), backupCommand(), restoreCommand(), gcCommand(), offboardCommand(), repairCommand(), renameCommand(),
		reportCommand(), timeCommand(),
	}
}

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
	command.Flags().BoolVar(&options.Unattended, "unattended", false, "give a queue's pending tasks to the workers")
	_ = command.RegisterFlagCompletionFunc("project", func(command *cobra.Command, _ []string, typed string) ([]cobra.Completion, cobra.ShellCompDirective) {
		return completeProjects(command, nil, typed)
	}) // the flag was added above
	return command
}

// sayList prints lines under a heading, if there are any.
func sayList(command *cobra.Command, heading string, lines []string) {
	if len(lines) > 0 {
		say(command, "\n%s:\n  %s", heading, strings.Join(lines, "\n  "))
	}
}
