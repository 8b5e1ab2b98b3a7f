// Package importer takes over the clients, documents, sprints, tasks and goals
// that another tool kept. It never writes to the source, replaces a file or signs a brief.
package importer

import (
	"cmp"
	"context"
	"fmt"
	"os"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
)

// Options are for state files. A harness names its own projects.
type Options struct {
	// Project takes the work, in place of the one that the source implies.
	Project string
	// Unattended gives a queue's pending tasks to the workers.
	Unattended bool
}

// Import takes in all that it can of a folder or a state file, and logs the
// rest. Run again, it takes only what is new or has been put right.
func Import(ctx context.Context, q queue.Queue, typed string, options Options) (*Log, error) {
	path, err := config.Expand(typed)
	if err != nil {
		return nil, err
	}
	if path = disk.Real(path); disk.Within(string(q.Config.Home), path) {
		return nil, fmt.Errorf("%s is in gaffer's own home; give the other tool's folder", path)
	}
	in := intake{q, options, &Log{}}
	switch info, err := os.Stat(path); {
	case err != nil:
		return nil, fmt.Errorf("%w; give the folder or file to import", err)
	case !info.IsDir():
		return in.Log, in.stateFile(ctx, path)
	case isHarness(path):
		return in.Log, in.harness(ctx, path)
	}
	file, err := stateFileIn(path)
	if folder := backlogFolder(path); folder != "" && file != "" {
		return nil, fmt.Errorf("there are both %s and %s; give the one to import", folder, file)
	} else if folder != "" && err == nil {
		return in.Log, in.backlogMD(ctx, folder)
	}
	if file == "" {
		return nil, cmp.Or(err, errUnknown(path))
	}
	return in.Log, in.stateFile(ctx, file)
}

func errUnknown(path string) error {
	return fmt.Errorf("%s is nothing that gaffer can import; give the top folder of a checkout of %s, the Autopilot Server's queue.json, "+
		"Fireteam's state/current.json, Your Claude Engineer's .linear_project.json, Task Master's tasks.json, a Backlog.md folder, "+
		"beads' issues.jsonl, a .csv file or what gaffer export wrote", path, harnessName)
}

// intake is one run of an import.
type intake struct {
	studio  queue.Queue
	options Options
	*Log
}

// named returns the project that the options name, or else the only one.
func (in intake) named(ctx context.Context) (state.Project, error) {
	return in.studio.NamedOrOnly(ctx, state.Gaffer, in.options.Project, "--project")
}
