package gate

import (
	"context"
	"fmt"
	"maps"
	"os"
	"slices"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/prompts"
	"github.com/gaffer-mcp/gaffer/state"
)

// Keeper keeps the gates of every project.
type Keeper struct {
	DB      *state.DB
	Config  config.Studio
	Library prompts.Library
	Jobs    job.Runner

	// parsed holds the rules of each signed brief, by signature. They never change.
	parsed sync.Map
}

// rules are what a signed brief sets.
type rules struct {
	Settings config.Project
	Gates    []Gate
	// Env is the whole environment of the project's commands.
	Env []string
}

// Policy is one project's gates at one moment, as its signed brief sets them.
// It serves one call, and reads through the transaction that it was made in, if any.
type Policy struct {
	rules
	Project state.Project

	keeper *Keeper
	q      *state.Queries
	brief  state.Signature
	// results remembers the gates that are not per task.
	results map[string]Result
	batch   *batch
}

// Policy returns a project's policy. Until its brief is signed, that is the default one.
func (k *Keeper) Policy(ctx context.Context, q *state.Queries, project state.Project) (*Policy, error) {
	brief, err := state.Optional(q.LastApproval(ctx, project.ID, Brief))
	if err != nil {
		return nil, err
	}
	p := &Policy{Project: project, keeper: k, q: q, brief: brief, results: map[string]Result{}}
	if known, ok := k.parsed.Load(brief.ID); ok {
		p.rules = known.(rules)
		return p, nil
	}
	signed, err := state.Optional(q.SignedFile(ctx, brief.ID, config.ProjectFile))
	if err != nil {
		return nil, err
	}
	if p.rules, err = parseRules(signed, brief.Env); err != nil {
		return nil, err
	}
	k.parsed.Store(brief.ID, p.rules)
	return p, nil
}

func parseRules(text string, recorded []string) (r rules, err error) {
	if r.Settings, err = config.ParseProject(text); err != nil {
		return r, err
	}
	r.Env = append(slices.Clone(recorded), "CI=true")
	for _, name := range slices.Sorted(maps.Keys(r.Settings.Env)) {
		r.Env = append(r.Env, name+"="+r.Settings.Env[name])
	}
	r.Gates, err = assemble(r.Settings)
	return r, err
}

// CheckSettings refuses the text of a gaffer.toml that could not be worked from.
func (k *Keeper) CheckSettings(text string) error {
	r, err := parseRules(text, nil)
	if err != nil {
		return err
	}
	roles, err := k.Library.Names("roles")
	for _, g := range r.Gates {
		if g.Owner != "" && err == nil {
			if _, err := words.Choose("owner", g.Owner, roles...); err != nil {
				return fmt.Errorf("%s: [gates.%s] %w", config.ProjectFile, g.Name, err)
			}
		}
	}
	return err
}

// Gate finds a gate by its name as typed.
func (p *Policy) Gate(typed string) (Gate, error) {
	names := make([]string, len(p.Gates))
	for i, g := range p.Gates {
		names[i] = g.Name
	}
	name, err := words.Choose("gate", typed, names...)
	if err != nil {
		return Gate{}, err
	}
	return p.Gates[slices.Index(names, name)], nil
}

// toolchainSettings are the variables that decide which programs a command
// finds and how they behave. No token is among them.
var toolchainSettings = []string{
	"PATH", "HOME", "USER", "LOGNAME", "LANG", "LC_ALL", "TZ", "XDG_CACHE_HOME", "XDG_CONFIG_HOME",
	"GOROOT", "GOPATH", "GOCACHE", "GOMODCACHE", "GOFLAGS", "GOPRIVATE", "GOTOOLCHAIN",
	"CARGO_HOME", "RUSTUP_HOME", "JAVA_HOME", "ANDROID_HOME", "DEVELOPER_DIR",
	"NVM_DIR", "PNPM_HOME", "VOLTA_HOME", "BUN_INSTALL", "PYENV_ROOT", "ASDF_DATA_DIR",
	"SSL_CERT_FILE", "SSL_CERT_DIR", "NODE_EXTRA_CA_CERTS", "REQUESTS_CA_BUNDLE",
}

// recordEnvironment returns this process's toolchain settings. They are stored
// when a person signs the brief, because the process that later runs the
// checks may have been started with a bare PATH.
func recordEnvironment() (env state.Strings) {
	for _, name := range toolchainSettings {
		if value := os.Getenv(name); value != "" {
			env = append(env, name+"="+value)
		}
	}
	return env
}
