package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

func projectChecks() []check[project] {
	return []check[project]{
		{"repository", project.repository},
		{config.ProjectFile, project.settings},
		{gate.Brief, signed(gate.Brief)},
		{gate.Architecture, signed(gate.Architecture)},
		{"checks", project.checks},
		{"browser", project.browser},
	}
}

// project is one project under examination.
type project struct {
	state.Project
	keeper *gate.Keeper
}

func (p project) repository(ctx context.Context) (string, error) {
	// A folder that has lost its .git may still lie inside another repository.
	if !disk.Exists(filepath.Join(p.Repo, ".git")) {
		return "", fmt.Errorf("there is no git repository at %s; move or clone it back there, or run: gaffer repair %s NEW-PATH", p.Repo, p.Project)
	}
	tip, err := git.Repo{Dir: p.Repo}.Tip(ctx, p.DefaultBranch)
	switch {
	case err != nil:
		return "", fmt.Errorf("%w; mend that, so that git status works in %s", err, p.Repo)
	case tip == "":
		return "", fmt.Errorf("its default branch %s is gone from %s; bring it back with: git branch %[1]s COMMIT", p.DefaultBranch, p.Repo)
	}
	return p.Repo + ", default branch " + p.DefaultBranch, nil
}

func (p project) settingsFile() string {
	return p.keeper.Config.Home.ProjectSettings(p.Project)
}

func (p project) settings(context.Context) (string, error) {
	path := p.settingsFile()
	if !disk.Exists(path) {
		return "", fmt.Errorf("%s is missing; put it back", path)
	}
	text, err := workspace.ReadText(path)
	if err != nil {
		return "", err
	}
	if err := p.keeper.CheckSettings(text); err != nil {
		return "", fmt.Errorf("in %s, %w", filepath.Dir(path), err)
	}
	return path, nil
}

func (p project) gate(ctx context.Context, name string) (policy *gate.Policy, g gate.Gate, result gate.Result, err error) {
	if policy, err = p.keeper.Policy(ctx, p.keeper.DB.Queries, p.Project); err != nil {
		return nil, g, result, err
	}
	if g, err = policy.Gate(name); err != nil {
		return nil, g, result, err
	}
	result, err = policy.Result(ctx, g, gate.Work{})
	return policy, g, result, err
}

func signed(name string) func(project, context.Context) (string, error) {
	return func(p project, ctx context.Context) (string, error) {
		policy, g, result, err := p.gate(ctx, name)
		if err != nil {
			return "", err
		}
		if !result.Passed() {
			return "", todo{errors.New(result.Why)}
		}
		proposal, err := policy.Proposal(ctx, g)
		if err == nil && proposal != "" {
			err = todo{fmt.Errorf("it has edits that take effect only once signed; run: %s", policy.ApproveCommand(g, state.Task{}))}
		}
		return fmt.Sprintf("%s (%s)", result.Verdict, result.Signer), err
	}
}

// checks looks at the signed commands, and runs none of them.
func (p project) checks(ctx context.Context) (string, error) {
	policy, brief, result, err := p.gate(ctx, gate.Brief)
	if err != nil || !result.Passed() {
		return "", errSkipped
	}
	approve := policy.ApproveCommand(brief, state.Task{})
	if len(policy.Settings.Checks) == 0 {
		return "", fmt.Errorf("there are none, so nothing can be committed; add [[checks]] to %s, then run: %s", p.settingsFile(), approve)
	}
	var scripts, missing []string
	for _, setup := range policy.Settings.Setup {
		scripts = append(scripts, setup.Run)
	}
	for _, g := range policy.Gates {
		for _, check := range g.Checks {
			scripts = append(scripts, check.Run)
		}
	}
	for _, script := range scripts {
		if name := missingProgram(ctx, script, policy.Env); name != "" && !slices.Contains(missing, name) {
			missing = append(missing, name)
		}
	}
	if len(missing) > 0 {
		return "", fmt.Errorf("the PATH recorded with the brief lacks %s; install that, or from a terminal that finds it run: %s", words.Join(missing), approve)
	}
	return fmt.Sprint(len(policy.Settings.Checks), " signed, and their programs are on the recorded PATH"), nil
}

// missingProgram names the program that a script starts with, if the shell
// would not find it. It names none where only running the script could tell.
func missingProgram(ctx context.Context, script string, env []string) string {
	commands, _ := shell.Commands(script, "/", "/") // a script that cannot be read has none
	for _, command := range commands {
		if slices.ContainsFunc(command.Assigns, func(w shell.Word) bool { return strings.HasPrefix(w.Text, "PATH=") }) {
			return ""
		}
		if len(command.Args) == 0 {
			continue
		}
		name := command.Name()
		if name != command.Args[0].Text || name == "." || name == "source" || strings.Contains(script, name+"()") {
			return ""
		}
		found, err := output(ctx, env, "/bin/sh", "-c", `command -v -- "$1"`, "sh", name)
		if err != nil {
			return name
		}
		if builtin := found == name; !builtin && name != "env" {
			return ""
		}
	}
	return ""
}

// browser asks for the version of the Chromium that the ui gate would start, if the project has an app.
func (p project) browser(ctx context.Context) (string, error) {
	policy, _, brief, err := p.gate(ctx, gate.Brief)
	if err != nil || !brief.Passed() || policy.Settings.App == nil {
		return "", errSkipped
	}
	for _, name := range browser.Candidates(p.keeper.Config.Chromium) {
		if version, err := output(ctx, policy.Env, "/bin/sh", "-c", `exec "$0" --version 2>/dev/null`, name); err == nil {
			return strings.TrimSpace(version), nil
		}
	}
	return "", fmt.Errorf("the ui gate finds no Chromium or Chrome that runs; install one (on Debian, apt-get install chromium), or set chromium in %s",
		p.keeper.Config.Home.Path(config.StudioFile))
}
