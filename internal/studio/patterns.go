package studio

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Pattern is a lesson from one client that the work for every client may read.
type Pattern struct {
	Title string `json:"title"`
	Body  string `json:"body"`
}

// Anonymise takes the client's name out of patterns, and refuses any that
// still holds something confidential.
func (s *Studio) Anonymise(ctx context.Context, project state.Project, patterns []Pattern) ([]Pattern, error) {
	if err := limit.Count("patterns", patterns, limit.Items); err != nil || len(patterns) == 0 {
		return nil, err
	}
	client, err := s.DB.Client(ctx, project.Client)
	if err != nil {
		return nil, err
	}
	policy, err := s.Current(ctx, project)
	if err != nil {
		return nil, err
	}
	// The name may be joined in any way, or be cut short to its first word.
	words := strings.Split(regexp.QuoteMeta(client.Name), "-")
	name := regexp.MustCompile(`(?i)(^|[^\pL\pN])(` + regexp.QuoteMeta(client.Title) + `|` + strings.Join(words, `[^\pL\pN]?`) + `|` + words[0] + `)($|[^\pL\pN]|(?-i:\p{Lu}))`)
	scrub := func(text string) string {
		for range 2 { // neighbouring mentions share the character between them
			text = name.ReplaceAllString(text, "${1}the client${3}")
		}
		return text
	}

	clean := make([]Pattern, len(patterns))
	for i, p := range patterns {
		if workspace.Slug(p.Title) == "" || strings.TrimSpace(p.Body) == "" {
			return nil, errors.New("a pattern has no title or no body; give both")
		}
		if err := cmp.Or(limit.Length("a pattern's title", p.Title, limit.Name), limit.Length("a pattern's body", p.Body, limit.Text)); err != nil {
			return nil, err
		}
		clean[i] = Pattern{Title: oneLine(scrub(p.Title)), Body: strings.TrimSpace(scrub(p.Body))}
		if err := policy.Screen(ctx, gate.Outgoing{Name: "the pattern " + clean[i].Title, Text: clean[i].Title + "\n" + clean[i].Body}); err != nil {
			return nil, err
		}
	}
	return clean, nil
}

// AddPatterns writes anonymised patterns to the studio's library, and returns their paths.
func (s *Studio) AddPatterns(patterns []Pattern) (paths []string, err error) {
	for _, p := range patterns {
		path := s.Config.Home.Path("patterns", workspace.Slug(p.Title)+".md")
		if err := workspace.Write(path, "# "+p.Title+"\n\n"+p.Body+"\n"); err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
