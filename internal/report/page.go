package report

import (
	"context"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// page is Markdown that is to leave the machine. All text that gaffer did not
// word itself is noted for the confidentiality scan, and escaped.
type page struct {
	*quoter
	body strings.Builder
}

func newPage(c config.Studio, project state.Project) *page {
	return &page{quoter: newQuoter(c, project)}
}

// line adds a line. Quoted text must not be what starts it or its list item,
// where a digit or a dash would have a meaning.
func (p *page) line(format string, args ...any) { fmt.Fprintf(&p.body, format+"\n", args...) }

// block starts a paragraph, a heading or a table.
func (p *page) block(format string, args ...any) {
	if p.body.Len() > 0 {
		p.line("")
	}
	p.line(format, args...)
}

// list adds a paragraph and its items, unless there are none.
func (p *page) list(intro string, items []string) {
	if len(items) == 0 {
		return
	}
	if intro != "" {
		p.block("%s", intro)
	}
	p.block("- %s", strings.Join(items, "\n- "))
}

func (p *page) table(header ...string) {
	p.block("| %s |", strings.Join(header, " | "))
	p.line("%s|", strings.Repeat("|---", len(header)))
}

func (p *page) row(cells ...string) { p.line("| %s |", strings.Join(cells, " | ")) }

var inlineMarkup = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("[\\\\|<\\[*`~$]|&#?\\w+;|\\b_+|_+\\b|#$") })

// quote returns somebody's text escaped, and notes where it came from.
func (p *page) quote(source, text string) string { return escape(p.note(source, text)) }

// escape returns text on one line, so that it renders as itself.
func escape(text string) string {
	return inlineMarkup().ReplaceAllStringFunc(oneLine(text), func(markup string) string {
		switch markup[0] {
		case '<':
			return "&lt;"
		case '_':
			return strings.Repeat(`\_`, len(markup))
		}
		return `\` + markup
	})
}

// screened returns the page if nothing on it is confidential.
func (p *page) screened(ctx context.Context, policy *gate.Policy) (string, error) {
	if err := p.screen(ctx, policy); err != nil {
		return "", err
	}
	return p.body.String(), nil
}

func (p *page) title(id state.TaskID, title string) string { return escape(p.label(id, title)) }

func day(t time.Time) string { return t.Format("2 January 2006") }
