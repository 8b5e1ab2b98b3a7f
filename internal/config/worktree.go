package config

// Worktree is the [worktree] table: what a checkout gets beyond the files that git tracks.
type Worktree struct {
	Copy []string `toml:"copy,omitempty" comment:"Ignored files that are copied in from your own checkout."`
	// CopyUnattended takes the place of Copy wherever commands are confined.
	CopyUnattended []string `toml:"copy_unattended,omitempty"`
	Ports          []string `toml:"ports,omitempty" comment:"Variables that are each set to a free port."`
}
