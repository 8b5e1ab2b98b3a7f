package prompts

import (
	"embed"
	"slices"
	"strings"
)

//go:embed unattended
var unattended embed.FS

func unattendedText(name string) string {
	text, err := unattended.ReadFile("unattended/" + name + ".md")
	if err != nil {
		panic(err) // the names are constants of this program
	}
	return string(text)
}

// Alone returns a role's brief for a run that nobody watches.
func (l Library) Alone(role Role) string {
	return strings.TrimSuffix(role.Body, l.fill(shared)) + l.fill(unattendedText("shared"))
}

// Phase returns the instructions for one phase of unattended work (plan,
// execute, review, goal-plan or goal-review), with the focus that the tags give.
func Phase(name string, tags []string) string {
	parts := []string{unattendedText(name)}
	for line := range strings.Lines(unattendedText("focus")) {
		if tag, focus, _ := strings.Cut(line, ": "); slices.Contains(tags, tag) {
			parts = append(parts, "This task is tagged "+tag+". "+focus)
		}
	}
	return strings.Join(parts, "\n")
}
