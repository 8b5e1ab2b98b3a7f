package config

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// StudioFile is the name of the studio's settings in its home.
const StudioFile = "config.toml"

// Studio is config.toml, with its defaults filled in.
type Studio struct {
	Home Home `toml:"-"`
	// Name and Identity are how the roles introduce the studio.
	Name     string `toml:"name"`
	Identity string `toml:"identity"`
	// SourceRoot holds clones, new repositories and worktrees. $SOURCE_ROOT_BASE overrides it.
	SourceRoot string `toml:"source_root"`
	// Lease is how long a claim outlives the last sign of its holder.
	Lease Duration `toml:"lease"`
	// Patience is how long a call over MCP waits for slow work before it answers
	// "running". It must be less than the client's own time-out, often 60 s.
	Patience Duration `toml:"patience"`
	// Poll is how often Linear and GitHub are asked for news.
	Poll Duration `toml:"poll"`
	// Allow lists words that the confidentiality scan lets through in every project.
	Allow []string `toml:"allow"`
	// Chromium is the path or name of the ui gate's browser, where it has none of the usual names.
	Chromium string `toml:"chromium"`
	// Models sets a role's model.
	Models map[string]string `toml:"models"`

	Unattended Unattended        `toml:"unattended"`
	Clients    map[string]Client `toml:"clients"`

	// latest is shared by the copies that follow the file.
	latest *atomic.Pointer[reading]
}

// reading is a text of config.toml, and the settings in it.
type reading struct {
	text     string
	settings Studio
}

// Load reads the home's config.toml, which need not exist.
func (h Home) Load() (Studio, error) {
	text, err := h.settingsText()
	s, faulty := h.parse(text)
	latest := new(atomic.Pointer[reading])
	latest.Store(&reading{text, s})
	s.latest = latest
	return s, cmp.Or(err, faulty)
}

// Now returns the settings as config.toml has them at this moment, or with an error the last sound ones.
// They stay as they are: their own Now returns them. So do those that a process is built around,
// which are the source root, the lease, the patience and the poll.
func (s Studio) Now() (Studio, error) {
	if s.latest == nil {
		return s, nil
	}
	last := s.latest.Load()
	text, err := s.Home.settingsText()
	if err != nil || text == last.text {
		return last.settings, err
	}
	now, err := s.Home.parse(text)
	if err != nil {
		return last.settings, err
	}
	now.SourceRoot, now.Lease, now.Patience, now.Poll = s.SourceRoot, s.Lease, s.Patience, s.Poll
	s.latest.Store(&reading{text, now})
	return now, nil
}

func (h Home) settingsText() (string, error) {
	text, err := workspace.ReadText(h.Path(StudioFile))
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	return text, err
}

func (h Home) parse(text string) (_ Studio, err error) {
	s := Studio{
		Home: h, Name: "the studio", SourceRoot: "~/gaffer", Lease: Duration{30 * time.Minute}, Patience: Duration{45 * time.Second},
		Poll: Duration{time.Minute}, Unattended: defaultUnattended(),
	}
	path := h.Path(StudioFile)
	if err := decode(path, text, &s); err != nil {
		return s, err
	}
	s.Clients, err = settleClients(s.Clients)
	if err := cmp.Or(err, s.Unattended.settle()); err != nil {
		return s, fmt.Errorf("%s: %w", path, err)
	}
	if strings.Contains(s.Chromium, "/") {
		if s.Chromium, err = Expand(s.Chromium); err != nil {
			return s, err
		}
	}
	s.SourceRoot, err = Expand(cmp.Or(os.Getenv("SOURCE_ROOT_BASE"), s.SourceRoot))
	return s, err
}

// Source returns where gaffer puts a repository that it clones or creates.
func (s Studio) Source(p state.Project) string { return filepath.Join(s.SourceRoot, p.Client, p.Name) }

// Worktrees returns the folder of a project's worktrees. It is inside the
// client's folder, under a name that no project can have.
func (s Studio) Worktrees(p state.Project) string {
	return filepath.Join(s.SourceRoot, p.Client, p.Name+".worktrees")
}
