package config

import (
	"cmp"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// Habits is the [git] table: how the team names and describes its work.
type Habits struct {
	Branch *BranchPattern `toml:"branch,omitempty"`
	// Conventional says whether messages are Conventional Commits. Where it is
	// not set, gaffer's own follow the repository and nobody else's are judged.
	Conventional *bool `toml:"conventional,omitempty"`
}

// BranchPattern is the name of a task's branch, with {id}, {key}, {type} and {title} to fill in.
type BranchPattern struct{ text string }

var branchName = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^[\pL\d_]([/.]?[\pL\d_#+@-])*$`)
})

// UnmarshalText implements [encoding.TextUnmarshaler].
func (p *BranchPattern) UnmarshalText(text []byte) error {
	p.text = strings.TrimSpace(string(text))
	if one := p.fill("T1", "T1", "feat", "one"); !branchName().MatchString(one) || one == p.fill("T2", "T2", "feat", "two") {
		return fmt.Errorf(`%q is not a branch pattern such as "{type}/{id}-{title}"; its blanks are {id}, {key}, {type} and {title}`, text)
	}
	return nil
}

// MarshalText implements [encoding.TextMarshaler].
func (p BranchPattern) MarshalText() ([]byte, error) { return []byte(p.text), nil }

func (p BranchPattern) fill(id, key, kind, title string) string {
	return strings.NewReplacer("{id}", id, "{key}", key, "{type}", kind, "{title}", title).Replace(p.text)
}

// BranchName fills in the pattern. The id stands in for a key or a title that is missing.
func (h Habits) BranchName(id, key, kind, title string) string {
	pattern := *cmp.Or(h.Branch, &BranchPattern{"task/{id}-{title}"})
	if title == "" && (strings.Contains(pattern.text, "{id}") || strings.Contains(pattern.text, "{key}")) {
		pattern.text = strings.ReplaceAll(pattern.text, "-{title}", "")
	}
	return pattern.fill(id, cmp.Or(key, id), kind, cmp.Or(title, id))
}

// SprintBranch returns the branch of the sprint with the given name.
func (h Habits) SprintBranch(name string) string {
	if h.Branch == nil {
		return "feat/" + name
	}
	return h.BranchName(name, "", "feat", "")
}

// Author is whom commits are by, written as git shows it: "Name <address>".
type Author struct{ name, email string }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (a *Author) UnmarshalText(text []byte) error {
	name, rest, _ := strings.Cut(string(text), "<")
	email, closed := strings.CutSuffix(strings.TrimSpace(rest), ">")
	a.name, a.email = strings.Trim(name, `" `), strings.TrimSpace(email)
	if !closed || a.name == "" || !strings.Contains(a.email, "@") {
		return fmt.Errorf(`%q is not an author such as "Name <name@example.com>"`, text)
	}
	return nil
}

// Env returns the variables that make git commit as the author, if there is one.
func (a Author) Env() []string {
	if a.name == "" {
		return nil
	}
	return []string{"GIT_AUTHOR_NAME=" + a.name, "GIT_AUTHOR_EMAIL=" + a.email, "GIT_COMMITTER_NAME=" + a.name, "GIT_COMMITTER_EMAIL=" + a.email}
}
