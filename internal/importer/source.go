package importer

import (
	"fmt"
	"os"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

// A format is a kind of folder that can be imported. To add one, list it here.
type format struct {
	// name and sign tell a person what it is and how it is recognised.
	name, sign string
	is         func(dir string) bool
	// read only looks, and logs what it passes over.
	read func(dir string, log *Log) source
}

func formats() []format {
	return []format{
		{"10Legs/freelance-developer-harness", "clients/NAME/brief.md", isHarness, readHarness},
	}
}

func recognise(dir string) (format, error) {
	if _, err := os.ReadDir(dir); err != nil {
		return format{}, fmt.Errorf("%w; give the folder to import", err)
	}
	var known []string
	for _, f := range formats() {
		if f.is(dir) {
			return f, nil
		}
		known = append(known, fmt.Sprintf("%s, which has %s", f.name, f.sign))
	}
	return format{}, fmt.Errorf("%s is nothing that gaffer can import; give the top folder of a checkout of %s", dir, strings.Join(known, ", or of "))
}

// source is what a folder holds, in gaffer's terms.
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
	repo string
	// elsewhere says how to have it looked for in another place.
	elsewhere string
	documents []document
	sprints   []sprintFile
}

// A document is copied from a path to a name in its owner's folder.
type document struct{ from, name string }

type sprintFile struct {
	from   string
	number int64
}
