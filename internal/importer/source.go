package importer

import "github.com/gaffer-mcp/gaffer/internal/config"

// source is what a harness holds, in gaffer's terms.
type source struct {
	clients  []client
	patterns []document
}

type client struct {
	name, title string
	documents   []document
	projects    []project
}

type project struct {
	name string
	kind config.Kind
	// repo is where the source code is expected.
	repo      string
	documents []document
	sprints   []sprintFile
}

// A document is copied from a path to a name in its owner's folder.
type document struct{ from, name string }

type sprintFile struct {
	from   string
	number int64
}
