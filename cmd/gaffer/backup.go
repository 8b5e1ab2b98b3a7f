package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/records"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

func backupCommand() *cobra.Command {
	var secrets bool
	command := &cobra.Command{
		Use:   "backup FILE",
		Short: "Write all that gaffer keeps to one file",
		Long: "Write the database, workspaces, evidence, logs, settings, roles and templates to a new file that only you can read.\n" +
			"gaffer can go on working meanwhile. Repositories and worktrees are not in it.",
		Example: "  gaffer backup ~/gaffer-$(date +%F).tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			archive, err := records.Backup(command.Context(), s, args[0], secrets)
			if err != nil {
				return err
			}
			sayArchive(command, archive)
			if secrets {
				say(command, "It holds your secrets, unencrypted: gaffer's token and those of your services.")
			} else {
				say(command, "It holds no secrets: neither gaffer's token nor those of your services. --secrets adds them.")
			}
			return nil
		}),
	}
	command.Flags().BoolVar(&secrets, "secrets", false, "include gaffer's token and those of your services, unencrypted")
	return command
}

func restoreCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "restore FILE",
		Short:   "Make gaffer's home again from a backup",
		Long:    "Make gaffer's home again from a backup, with every signature in force. The home must be absent or empty.",
		Example: "  mv ~/.gaffer ~/.gaffer.old && gaffer restore ~/gaffer.tar.gz",
		Args:    cobra.ExactArgs(1),
		RunE: withHome(func(command *cobra.Command, home config.Home, args []string) error {
			restored, err := records.Restore(command.Context(), home, args[0])
			if err != nil {
				return err
			}
			say(command, "Restored %s.", home)
			sayProjects(command, restored.Projects)
			if restored.Secrets {
				say(command, "Its secrets were restored too.")
			} else {
				say(command, "The backup held no secrets, so connect your services again. gaffer serve makes a new token.")
			}
			return nil
		}),
	}
}

func exportCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "export CLIENT FILE",
		Short:   "Write one client's records to a file",
		Long:    "Write one client's records, workspace, logs and evidence to a new file, which gaffer import reads back.",
		Example: "  gaffer export acme ~/acme.tar.gz",
		Args:    cobra.ExactArgs(2),
		RunE: withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
			return export(command, s, args[0], args[1])
		}),
	}
}

func export(command *cobra.Command, s ship.Ship, client, to string) error {
	archive, err := records.Export(command.Context(), s, client, to)
	if err == nil {
		sayArchive(command, archive)
		say(command, "It holds no other client's records, none of gaffer's secrets, and no repository.")
	}
	return err
}

func sayArchive(command *cobra.Command, archive records.Archive) {
	say(command, "Wrote %s, which only you can read.", archive.Path)
	sayList(command, "The content of these links, and of these files that may hold a token, is not in it", archive.Outside)
}

func sayProjects(command *cobra.Command, projects []state.Project) {
	for _, p := range projects {
		if _, err := os.Stat(p.Repo); err != nil {
			say(command, "  %s has no repository at %s; run: %s PATH", p, p.Repo, shell.Line("gaffer", "repair", p.String()))
		} else {
			say(command, "  %s is on %s", p, p.Repo)
		}
	}
}
