package studio

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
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
	scrub := scrubber(client)
	clean := make([]Pattern, len(patterns))
	for i, p := range patterns {
		if workspace.Slug(p.Title) == "" || strings.TrimSpace(p.Body) == "" {
			return nil, errors.New("a pattern has no title or no body; give both")
		}
		if err := cmp.Or(limit.Length("a pattern's title", p.Title, limit.Name), limit.Length("a pattern's body", p.Body, limit.Text)); err != nil {
			return nil, err
		}
		clean[i] = Pattern{Title: words.OneLine(scrub(p.Title)), Body: strings.TrimSpace(scrub(p.Body))}
		if err := policy.Screen(ctx, gate.Outgoing{Name: "the pattern " + clean[i].Title, Text: clean[i].Title + "\n" + clean[i].Body}); err != nil {
			return nil, err
		}
	}
	return clean, nil
}

// scrubber returns a function that takes a client's name out of text. The name
// may be joined in any way, lose its accents, or be cut short to its first word.
func scrubber(client state.Client) func(string) string {
	const gap = `[^\pL\pN]`
	var whole, short []string
	for _, spelling := range []string{client.Title, client.Name} {
		words := strings.FieldsFunc(strings.ToLower(spelling), func(r rune) bool { return !unicode.In(r, unicode.L, unicode.N, unicode.M) })
		if len(words) == 0 {
			continue
		}
		if len(words) > 1 && words[0] == "the" {
			words = words[1:]
		}
		whole = append(whole, strings.Join(words, gap+"{0,3}"))
		if utf8.RuneCountInString(words[0]) > 2 { // a shorter one is more likely a word such as "a" or "my"
			short = append(short, words[0])
		}
	}
	name := regexp.MustCompile(`(?i)(?:^|` + gap + `)((?:the )?(?:` + strings.Join(append(whole, short...), "|") + `))(?:$|` + gap + `|(?-i:\p{Lu}))`)
	return func(text string) string {
		var clean strings.Builder
		for at := name.FindStringSubmatchIndex(text); at != nil; at = name.FindStringSubmatchIndex(text) {
			clean.WriteString(text[:at[2]] + "the client")
			text = text[at[3]:]
		}
		return clean.String() + text
	}
}

// AddPatterns writes anonymised patterns to the studio's library, and returns their paths.
func (s *Studio) AddPatterns(patterns []Pattern) (paths []string, err error) {
	for _, p := range patterns {
		path := s.Config.Home.Path("patterns", fileSlug(p.Title)+".md")
		if err := workspace.Write(path, "# "+p.Title+"\n\n"+p.Body+"\n"); err != nil {
			return paths, err
		}
		paths = append(paths, path)
	}
	return paths, nil
}
