package gate

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Briefing is what an agent needs in order to review at a gate.
type Briefing struct {
	Criteria   []string `json:"criteria,omitempty"`
	Files      []string `json:"files,omitempty" jsonschema:"What the change touches, or the gate covers"`
	Flags      []string `json:"flags,omitempty" jsonschema:"Ways in which the change weakens the tests"`
	Unproven   []string `json:"unproven,omitempty" jsonschema:"Known failures and flaky tests"`
	Scenarios  []string `json:"scenarios,omitempty"`
	Thresholds []string `json:"thresholds,omitempty"`
	Proposal   string   `json:"proposal,omitempty" jsonschema:"Edits since the signed copy"`
}

// Briefing returns what a reviewer should look at. The flags come even once the
// gate has passed, so that no reviewer signs without being told of them.
func (p *Policy) Briefing(ctx context.Context, g Gate, work Work) (b Briefing, err error) {
	if b.Proposal, err = p.Proposal(ctx, g); err != nil {
		return b, err
	}
	if b.Flags, err = p.Flags(ctx, work); err != nil {
		return b, err
	}
	if g.Name != Checks { // its own result has them
		if b.Unproven, err = p.Caveats(ctx, work); err != nil {
			return b, err
		}
	}
	if g.Name == UI || g.Criteria {
		if b.Scenarios, err = p.scenarios(ctx, work); err != nil {
			return b, err
		}
	}
	if result, err := p.verdict(ctx, g, work); !g.TakesVerdict() || result.Passed() || err != nil {
		return b, err
	}
	for _, threshold := range g.Thresholds {
		b.Thresholds = append(b.Thresholds, threshold.String())
	}
	if b.Files = g.Files; g.PerTask() {
		b.Criteria, b.Files = work.Task.Criteria(), work.Task.Files
	}
	if work.Tree != "" {
		b.Files, err = p.Repo().Changed(ctx, work.Base, work.Tree)
	}
	return b, err
}

// Exhibit is what a person is shown before they sign.
type Exhibit struct {
	Text string
	// Seal goes back in [Decision.Seal], so that the signature covers this and nothing later.
	Seal string
	// Env is the environment that the text shows for the brief. It goes back in [Decision.Env].
	Env state.Strings
}

// Exhibit lays out all that a signature on the gate would cover.
func (p *Policy) Exhibit(ctx context.Context, g Gate, work Work, metrics state.Metrics) (Exhibit, error) {
	s, err := p.signable(ctx, g, work)
	if err != nil {
		return Exhibit{}, err
	}
	var text strings.Builder
	fmt.Fprintf(&text, "The %s gate of %s%s\n\n", g.Name, p.Project, p.gist(g, work, s))
	if g.PerTask() {
		err = p.showWork(ctx, &text, g, work, s)
	} else {
		err = p.showProject(ctx, &text, g, s)
	}
	for _, metric := range metrics {
		fmt.Fprintf(&text, "Reported: %s = %g\n", metric.Name, metric.Value)
	}
	exhibit := Exhibit{Text: Printable(text.String()), Seal: s.seal(g, work)}
	if g.Name == Brief {
		exhibit.Env = recordEnvironment()
	}
	return exhibit, err
}

// gist is the second line of an exhibit, for a client that shows only the first few.
// For the brief that is what it grants, with whatever is new first.
func (p *Policy) gist(g Gate, work Work, s subject) string {
	if g.PerTask() {
		return fmt.Sprintf("\n%s: %s", work.Task.ID, work.Task.Title)
	}
	if g.Name != Brief {
		return ""
	}
	proposed, _ := config.ParseProject(s.files[0].Content) // it has been found fit to sign
	signed := grants(p.Settings)
	var fresh, old []string
	for _, grant := range grants(proposed) {
		switch {
		case slices.Contains(fresh, grant) || slices.Contains(old, grant):
		case slices.Contains(signed, grant):
			old = append(old, grant)
		default:
			fresh = append(fresh, grant)
		}
	}
	if len(fresh)+len(old) == 0 {
		return ""
	}
	return "\nIt lets gaffer " + limit.Clip(strings.Join(append(fresh, old...), "; "), limit.Criterion)
}

// grants lists what signing the settings lets gaffer do.
func grants(settings config.Project) (all []string) {
	for _, setup := range settings.Setup {
		all = append(all, "run "+setup.Run)
	}
	checks := settings.Checks
	for _, name := range slices.Sorted(maps.Keys(settings.Gates)) {
		checks = slices.Concat(checks, settings.Gates[name].Checks)
	}
	for _, check := range checks {
		all = append(all, "run "+check.Run)
		if known := settings.KnownFailures[check.Label()]; len(known) > 0 {
			all = append(all, "pass over the failures of "+state.Join(known))
		}
	}
	if settings.App != nil {
		all = append(all, "run "+settings.App.Run)
	}
	for _, name := range slices.Sorted(maps.Keys(settings.MCP)) {
		all = append(all, "run "+settings.MCP[name])
	}
	for _, file := range settings.Worktree.Copy {
		all = append(all, "copy "+file+" into worktrees")
	}
	for _, file := range settings.Worktree.CopyUnattended {
		all = append(all, "show "+file+" to unattended agents")
	}
	return all
}

// Printable replaces the characters by which text could hide part of itself
// from a person, such as a terminal's escape codes.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && unicode.In(r, unicode.Cc, unicode.Bidi_Control) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}

func (p *Policy) showProject(ctx context.Context, text *strings.Builder, g Gate, s subject) error {
	signed, err := p.SignedCopy(ctx, g.Name)
	if digestFiles(signed) == digestFiles(s.files) {
		signed = nil
	}
	text.WriteString(showFiles(signed, s.files))
	if g.Name == Brief {
		fmt.Fprintf(text, "\nSigning lets gaffer run the commands in %s on this machine, on %s, with:\n  %s\n",
			config.ProjectFile, p.Project.Repo, strings.Join(recordEnvironment(), "\n  "))
	}
	return err
}

func (p *Policy) showWork(ctx context.Context, text *strings.Builder, g Gate, work Work, s subject) error {
	task := work.Task
	fmt.Fprintf(text, "%s\n\nCriteria:\n- %s\n\n", task.Description, strings.Join(task.Criteria(), "\n- "))
	text.WriteString(showFiles(nil, s.files))
	if g.Subject != config.OnChange || work.Tree == "" {
		return nil
	}
	flags, err := p.Flags(ctx, work)
	if err != nil {
		return err
	}
	if len(flags) > 0 {
		fmt.Fprintf(text, "This change weakens or alters the tests:\n- %s\n\n", strings.Join(flags, "\n- "))
	}
	unproven, err := p.Caveats(ctx, work)
	if err != nil {
		return err
	}
	if len(unproven) > 0 {
		fmt.Fprintf(text, "The checks do not prove these:\n- %s\n\n", strings.Join(unproven, "\n- "))
	}
	diff, err := p.Diff(ctx, work)
	text.WriteString(diff)
	return err
}

// Diff returns the work's change, or the files of a task with no code.
func (p *Policy) Diff(ctx context.Context, work Work) (string, error) {
	if work.Tree == "" {
		files, err := p.read(work.Task.Files)
		return showFiles(nil, files), err
	}
	var diff strings.Builder
	err := p.Repo().Diff(ctx, work.Base, work.Tree).Read(func(patch io.Reader) error {
		n, err := io.Copy(&diff, io.LimitReader(patch, limit.Log))
		if n == limit.Log {
			fmt.Fprintf(&diff, "\n[cut at %d MiB; the rest: git diff %s %s]\n", limit.Log>>20, work.Base, work.Tree)
		}
		return err
	})
	return diff.String(), err
}
