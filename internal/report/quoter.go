package report

import (
	"context"
	"errors"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// quoter keeps, for the confidentiality scan, all the text about one project that
// gaffer did not word itself. Its methods return plain text, for any format to escape.
type quoter struct {
	// ownFolders shortens the paths that gaffer hands to agents, and that they repeat.
	ownFolders *strings.Replacer
	quotes     []quotation
	quoted     map[quotation]bool
}

type quotation struct{ source, text string }

func newQuoter(c config.Studio, project state.Project) *quoter {
	var pairs []string
	for _, folder := range [][2]string{
		{c.Worktrees(project), "worktrees"}, {c.Home.Workspace(project), "workspace"},
		{c.Home.Runs(), "runs"}, {c.Home.Path(config.EvidenceFolder), "evidence"}, {project.Repo, project.Name},
	} {
		pairs = append(pairs, folder[0], folder[1], disk.Real(folder[0]), folder[1])
	}
	return &quoter{ownFolders: strings.NewReplacer(pairs...), quoted: map[quotation]bool{}}
}

// note returns somebody's text on one line, and remembers where it came from.
func (q *quoter) note(source, text string) string {
	text = oneLine(q.ownFolders.Replace(text))
	if quoted := (quotation{source, text}); !q.quoted[quoted] {
		q.quoted[quoted], q.quotes = true, append(q.quotes, quoted)
	}
	return text
}

func oneLine(text string) string { return words.Printable(words.OneLine(text)) }

// WithoutHome writes the user's home folder as ~.
func WithoutHome(text string) string {
	home, _ := os.UserHomeDir() // with no home there is none to shorten
	if home = strings.TrimRight(home, "/"); home == "" || !strings.Contains(text, home) {
		return text
	}
	return regexp.MustCompile(`(^|[^\w./-])`+regexp.QuoteMeta(home)+`([^\w.-]|$)`).ReplaceAllString(text, "$1~$2")
}

func (q *quoter) label(id state.TaskID, title string) string {
	return id.String() + ": " + q.note("the title of "+id.String(), title)
}

// screen refuses if anything noted is confidential. It scans the quotations as
// they were typed, since an escape could disguise a secret, and gives each a
// line, by which a finding is traced to its source.
func (q *quoter) screen(ctx context.Context, policy *gate.Policy) error {
	var text strings.Builder
	for _, quoted := range q.quotes {
		text.WriteString(quoted.text + "\n")
	}
	err := policy.Screen(ctx, gate.Outgoing{Name: "quotation", Text: text.String()})
	if err == nil {
		return nil
	}
	place := regexp.MustCompile(`quotation:\d+`)
	if !place.MatchString(err.Error()) {
		return err
	}
	traced := place.ReplaceAllStringFunc(err.Error(), func(found string) string {
		line, _ := strconv.Atoi(strings.TrimPrefix(found, "quotation:")) // digits, as matched
		return q.quotes[line-1].source
	})
	return errors.New(strings.Join(slices.Compact(strings.Split(traced, "\n")), "\n"))
}
