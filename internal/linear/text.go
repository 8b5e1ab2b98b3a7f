package linear

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// describe returns the description of the issue for a task. [issue.draft] reads it back.
func describe(task state.Task) string {
	lines := []string{task.Description}
	if len(task.Acceptance) > 0 {
		lines = append(lines, "", "## Acceptance criteria", "")
	}
	for _, criterion := range task.Acceptance {
		lines = append(lines, "- [ ] "+strings.Join(strings.Fields(criterion), " "))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// draft returns the task that an issue asks for, cut to fit gaffer's limits.
func (i issue) draft() studio.Draft {
	d := studio.Draft{
		Key: fit(i.Key, limit.Name/2), Priority: i.priority().String(),
		Title: cmp.Or(fit(i.Title, limit.Title), fit(i.Key, limit.Title), "Untitled issue"),
	}
	// The criteria tend to come last, so they are taken out before anything is cut.
	d.Description, d.Acceptance = splitCriteria(clean(i.Description))
	if utf8.RuneCountInString(d.Description) > limit.Text {
		d.Description = limit.Clip(d.Description, limit.Text-len(cutShort)) + cutShort
	}
	for _, label := range i.Labels {
		// A label such as "docs" was not chosen with the gates in mind, so it must not lift one.
		tag := workspace.Slug(fit(label.Name, limit.Name/2))
		if tag != "" && len(d.Tags) < limit.Items && gate.Implementation(state.Task{Tags: []string{tag}}) {
			d.Tags = append(d.Tags, tag)
		}
	}
	return d
}

const cutShort = "\n\nThe issue is longer than a task can be, and the rest is missing here. If the work needs it, ask."

func fit(text string, most int) string { return limit.Clip(clean(text), most) }

func clean(text string) string { return strings.TrimSpace(strings.ReplaceAll(text, "\x00", "")) }

var (
	criteriaHeading = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)^[#*_ ]*acceptance criteria[:*_# ]*$`) })
	listItem        = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\s*(?:[-*+]|\d+[.)])\s+)(\[[ xX]\]\s+)?(\S.*)$`) })
)

// splitCriteria takes as criteria the list under an "Acceptance criteria" heading, which
// leaves the description, and any other checkbox, which stays. Ticking one changes neither.
func splitCriteria(markdown string) (description string, criteria []string) {
	var kept []string
	var fenced, listing bool
	heading := -1
	for line := range strings.Lines(markdown) {
		line = strings.TrimRight(line, "\r\n")
		bare, item := strings.TrimSpace(line), listItem().FindStringSubmatch(line)
		switch {
		case strings.HasPrefix(bare, "```") || strings.HasPrefix(bare, "~~~"):
			fenced, listing = !fenced, false
		case fenced || bare == "":
		case criteriaHeading().MatchString(bare):
			listing, heading = true, len(kept)
		case item == nil:
			listing = false
		case len(criteria) == limit.Items || utf8.RuneCountInString(item[3]) > limit.Criterion:
		case listing:
			if criteria = append(criteria, item[3]); heading >= 0 {
				kept, heading = slices.Delete(kept, heading, heading+1), -1
			}
			continue
		case item[2] != "":
			criteria, line = append(criteria, item[3]), item[1]+"[ ] "+item[3]
		}
		kept = append(kept, line)
	}
	return strings.TrimSpace(strings.Join(kept, "\n")), criteria
}
