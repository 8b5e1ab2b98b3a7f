package report

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// page is Markdown that is to leave the machine. All text that gaffer did not
// word itself goes through quote, which keeps it for the confidentiality scan.
type page struct {
	body strings.Builder
	// ownFolders shortens the paths that gaffer hands to agents, and that they repeat.
	ownFolders *strings.Replacer
	quotes     []quotation
	quoted     map[quotation]bool
}

type quotation struct{ source, text string }

func newPage(c config.Studio, project state.Project) *page {
	var pairs []string
	for _, folder := range [][2]string{
		{c.Worktrees(project), "worktrees"}, {c.Home.Workspace(project), "workspace"},
		{c.Home.Path("runs"), "runs"}, {c.Home.Path("evidence"), "evidence"}, {project.Repo, project.Name},
	} {
		pairs = append(pairs, folder[0], folder[1], config.Real(folder[0]), folder[1])
	}
	return &page{ownFolders: strings.NewReplacer(pairs...), quoted: map[quotation]bool{}}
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
func (p *page) quote(source, text string) string {
	text = oneLine(p.ownFolders.Replace(text))
	if q := (quotation{source, text}); !p.quoted[q] {
		p.quoted[q], p.quotes = true, append(p.quotes, q)
	}
	return escape(text)
}

func oneLine(text string) string { return gate.Printable(strings.Join(strings.Fields(text), " ")) }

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

// screened returns the page if nothing on it is confidential. It scans the
// quotations as they were typed, since an escape could disguise a secret, and
// gives each a line, by which a finding is traced to its source.
func (p *page) screened(ctx context.Context, policy *gate.Policy) (string, error) {
	var text strings.Builder
	for _, q := range p.quotes {
		text.WriteString(q.text + "\n")
	}
	err := policy.Screen(ctx, gate.Outgoing{Name: "quotation", Text: text.String()})
	if err == nil {
		return p.body.String(), nil
	}
	place := regexp.MustCompile(`quotation:\d+`)
	if !place.MatchString(err.Error()) {
		return "", err
	}
	traced := place.ReplaceAllStringFunc(err.Error(), func(found string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(found, "quotation:")) // digits, as matched
		return p.quotes[line-1].source
	})
	return "", errors.New(strings.Join(slices.Compact(strings.Split(traced, "\n")), "\n"))
}

func (p *page) title(id state.TaskID, title string) string {
	return id.String() + ": " + p.quote("the title of "+id.String(), title)
}

func day(t time.Time) string { return t.Format("2 January 2006") }

func count(n int, thing string) string {
	if n != 1 {
		thing += "s"
	}
	return strconv.Itoa(n) + " " + thing
}

func capital[T ~string](words T) string {
	first, size := utf8.DecodeRuneInString(string(words))
	return string(unicode.ToUpper(first)) + string(words[size:])
}
