package gate

import (
	"context"
	"fmt"
	"io"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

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
	exhibit := Exhibit{Text: words.Printable(text.String()), Seal: s.seal(g, work)}
	if g.Name == Brief {
		exhibit.Env = recordEnvironment()
	}
	return exhibit, err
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
		_, err := io.Copy(&diff, io.LimitReader(patch, limit.Log))
		if more, _ := io.CopyN(io.Discard, patch, 1); more > 0 {
			fmt.Fprintf(&diff, "\n[cut at %d MiB; the rest: git diff %s %s]\n", limit.Log>>20, work.Base, work.Tree)
		}
		return err
	})
	return diff.String(), err
}
