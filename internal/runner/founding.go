package runner

import (
	"context"
	"os"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/detect"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// foundInTurn settles something that a new project lacks. Two of its goals may both
// try, so they take turns, and each sees what the other has settled.
func (r *Runner) foundInTurn(ctx context.Context, project state.Project, settle func(*gate.Policy) error) error {
	unlock, err := proc.Lock(ctx, r.Config.Home.Lock("founding", project.ID))
	if err != nil {
		return err
	}
	defer unlock()
	policy, err := r.Current(ctx, project)
	if err != nil {
		return err
	}
	return settle(policy)
}

// lacksArchitecture returns the architecture gate, and whether a goal's planner is to write its document.
func (r *Runner) lacksArchitecture(ctx context.Context, policy *gate.Policy) (gate.Gate, bool, error) {
	g, err := policy.Gate(gate.Architecture)
	if err != nil {
		return g, false, err
	}
	standing, err := policy.Result(ctx, g, gate.Work{})
	return g, err == nil && r.Unarchitected(policy, standing), err
}

func (p *pursuit) adoptArchitecture(ctx context.Context, architect state.Actor, text string) error {
	if strings.TrimSpace(text) == "" {
		text = "# Architecture\n\nThe goal's planner found that its tasks say all there is to say about the design.\n"
	}
	return p.foundInTurn(ctx, p.project, func(policy *gate.Policy) error {
		g, lacks, err := p.lacksArchitecture(ctx, policy)
		if !lacks {
			return err
		}
		if _, err := p.WriteDocument(ctx, architect, p.project, "architecture", "", text); err != nil {
			return err
		}
		return policy.Sign(ctx, architect, g, gate.Work{}, gate.Decision{Verdict: state.VerdictApproved, Notes: "written while planning a goal"})
	})
}

// adoptChecks gives a goal's new project its first checks: those that its
// planner chose, or else those that the files in dir call for.
func (r *Runner) adoptChecks(ctx context.Context, project state.Project, chosen []string, dir string) error {
	root, err := os.OpenRoot(dir) // an agent's links lead nowhere outside it
	if err != nil {
		return err
	}
	defer root.Close()
	found, _ := detect.Project(root.FS()) // files that cannot be read call for no checks, and commit says so
	checks := found.Checks
	if len(chosen) > 0 {
		checks = nil
	}
	for _, command := range chosen {
		checks = append(checks, config.Check{Run: command})
	}
	if len(checks) == 0 {
		return nil
	}
	setup := []config.Setup{{
		Run:    "test ! -f init.sh || bash init.sh",
		Inputs: []string{"init.sh", "package.json", "package-lock.json", "go.mod", "Cargo.toml", "pyproject.toml", "requirements.txt"},
	}}
	setup = append(setup, found.Setup...)
	if err := limit.Each("checks", chosen, limit.Criterion); err != nil {
		return err
	}
	return r.foundInTurn(ctx, project, func(policy *gate.Policy) error {
		if !policy.MayAdoptChecks() {
			return nil
		}
		was, text, err := policy.AdoptChecks(ctx, r.who, checks, setup)
		path := r.Config.Home.ProjectSettings(project)
		// A person's unsigned edit stays, as a proposal.
		if now, _ := workspace.ReadText(path); err != nil || now != was {
			return err
		}
		return workspace.Write(path, text)
	})
}
