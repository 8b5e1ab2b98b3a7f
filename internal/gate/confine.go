package gate

import (
	"cmp"
	"context"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// confines reports whether the commands that run on a task's files must be
// confined, as they must once an unattended agent has been given those files.
func (p *Policy) confines(task state.Task) bool { return task.Confined || p.Settings.Sandbox.Always }

// Sandbox returns the project's confinement, without a checkout yet. Commands
// that use a cache of one name cannot touch a cache of another.
func (p *Policy) Sandbox(cache string) sandbox.Policy {
	studio, faulty := p.keeper.Config.Now()
	signed := p.Settings.Sandbox
	policy := sandbox.Policy{
		Cache:  filepath.Join(studio.Worktrees(p.Project), cache+".cache"),
		Hidden: []string{string(studio.Home), studio.SourceRoot},
		Hosts:  signed.Hosts, Registries: true,
		Env: p.Env,
	}
	for _, client := range studio.Clients {
		if client.Profile != "" {
			policy.Hidden = append(policy.Hidden, client.Profile)
		}
	}
	// Another client's repository may lie in a folder that is shown, such as /opt.
	projects, err := p.q.Projects(context.Background())
	if err := cmp.Or(faulty, err); err != nil {
		policy.Refusal = "gaffer cannot tell which folders to hide from the sandbox: " + err.Error()
	}
	for _, other := range projects {
		if other.Client != p.Project.Client && other.Repo != p.Project.Repo {
			policy.Hidden = append(policy.Hidden, other.Repo)
		}
	}
	for _, typed := range signed.Readable {
		if path, err := config.Expand(typed); err == nil { // it fails only with no home to find ~ in
			policy.Readable = append(policy.Readable, path)
		}
	}
	return policy
}

// The caches of confined commands. An agent cannot write the one that a delivery's checks use.
const (
	AgentCache    = "agent"
	deliveryCache = "delivery"
)
