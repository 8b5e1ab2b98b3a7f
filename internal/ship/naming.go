package ship

import (
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

var (
	conventionalSubject = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[a-z]+(\([^()\n]+\))?!?: \S`) })
	issueKey            = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[A-Z][A-Z\d]*-\d+$`) })
)

// Message returns the message of a commit that gaffer makes for a task: its
// title, as a Conventional Commit where the team writes those.
func Message(ctx context.Context, policy *gate.Policy, task state.Task) string {
	return worded(ctx, policy, kind(task), task.Title)
}

// PullTitle words a pull request's title like a commit's subject, which a squash makes it.
func PullTitle(ctx context.Context, policy *gate.Policy, title string, tasks []state.Task) string {
	if slices.ContainsFunc(tasks, func(t state.Task) bool { return kind(t) != kind(tasks[0]) }) {
		return worded(ctx, policy, "feat", title)
	}
	return worded(ctx, policy, kind(tasks[0]), title)
}

// worded returns a subject of gaffer's own as the team would write it.
func worded(ctx context.Context, policy *gate.Policy, kind, subject string) string {
	if conventionalSubject().MatchString(subject) || !conventional(ctx, policy) {
		return subject
	}
	// commitlint's usual rules want a lower-case start, no full stop and a short line.
	const longest = 100
	words := strings.Fields(subject)
	initial, size := utf8.DecodeRuneInString(words[0])
	if words[0] == strings.ToUpper(words[0]) {
		words[0] = strings.ToLower(words[0])
	} else {
		words[0] = string(unicode.ToLower(initial)) + words[0][size:]
	}
	line := fmt.Sprintf("%s: %.80s", kind, words[0])
	for _, word := range words[1:] {
		if len(line)+1+len(word) > longest {
			break
		}
		line += " " + word
	}
	return strings.TrimRight(line, ".")
}

// conventional reports whether the team writes Conventional Commits: by its
// settings, else by its tools, else by most of its latest commits.
func conventional(ctx context.Context, policy *gate.Policy) bool {
	if set := policy.Settings.Git.Conventional; set != nil {
		return *set
	}
	repo := policy.Repo()
	tip, _ := repo.Tip(ctx, policy.Project.DefaultBranch) // a branch that cannot be read shows no habit
	if repo.Says(ctx, tip, "commitlint", "package.json", ".husky", ".pre-commit-config.yaml", "lefthook.yml") {
		return true
	}
	const sample = 20
	subjects, _ := repo.Subjects(ctx, tip, sample)
	all := len(subjects)
	return 2*len(slices.DeleteFunc(subjects, conventionalSubject().MatchString)) < all
}

// kind returns a task's Conventional Commits type, from its tags or the first word of its title.
func kind(task state.Task) string {
	opening, _, _ := strings.Cut(workspace.Slug(task.Title), "-")
	for _, word := range append(slices.Clone(task.Tags), opening) {
		switch word {
		case "fix", "docs", "test", "refactor", "perf", "ci", "chore":
			return word
		case "bug", "bugfix", "hotfix":
			return "fix"
		}
	}
	return "feat"
}

// branchName returns an unused name such as task/T12-add-the-cart. A name is
// published with its branch, so a title that names another client is left out.
func (s Ship) branchName(ctx context.Context, policy *gate.Policy, task state.Task) (string, error) {
	const mostWords = 5
	others, err := s.DB.OtherClients(ctx, policy.Project.Client)
	if err != nil {
		return "", err
	}
	slug := workspace.Slug(task.Title)
	if slices.ContainsFunc(others, func(name string) bool { return strings.Contains("-"+slug+"-", "-"+name+"-") }) {
		slug = ""
	}
	words := strings.Split(slug, "-")
	title := strings.TrimRight(fmt.Sprintf("%.40s", strings.Join(words[:min(len(words), mostWords)], "-")), "-")
	stem := policy.Settings.Git.BranchName(task.ID.String(), issueKey().FindString(task.Key), kind(task), title)
	taken, err := policy.Repo().Taken(ctx, stem)
	return firstFree(stem, func(name string) bool { return taken[name] }), err
}
