package main

import (
	"runtime/debug"

	"github.com/spf13/cobra"
)

// release is set by scripts/release. Any other build has the version that Go records.
var release string

func version() string {
	if release != "" {
		return release
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" && info.Main.Version != "(devel)" {
		return info.Main.Version
	}
	return "v0.0.0-dev"
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print gaffer's version",
		Args:  cobra.NoArgs,
		Run:   func(command *cobra.Command, _ []string) { say(command, "gaffer %s", version()) },
	}
}
