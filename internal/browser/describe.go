package browser

import (
	"cmp"
	"fmt"
	"strings"
)

// String puts the scenario in words, on one line.
func (s Scenario) String() string {
	steps := make([]string, len(s.Steps))
	for i, step := range s.Steps {
		steps[i] = step.describe()
	}
	return fmt.Sprintf("%q on a %s: %s", s.Name, cmp.Or(s.Size, "desktop"), strings.Join(steps, "; "))
}

func (s Step) describe() string {
	parts := []string{s.Do}
	if s.Absent {
		parts = append(parts, "no")
	}
	if s.Value != "" && s.acts() {
		parts = append(parts, fmt.Sprintf("%q", s.Value))
		if s.finds() {
			parts = append(parts, "in")
		}
	}
	if s.URL != "" {
		parts = append(parts, s.URL)
	}
	if s.finds() {
		parts = append(parts, s.subject())
	}
	if s.Status != 0 {
		parts = append(parts, fmt.Sprint("and get status ", s.Status))
	}
	return strings.Join(parts, " ")
}

// subject describes the element that the step looks for.
func (s Step) subject() string {
	subject := []string{cmp.Or(s.Role, "element")}
	for _, part := range [][2]string{{"named", s.Name}, {"with the text", s.Text}, {"in", s.In}} {
		if part[1] != "" {
			subject = append(subject, fmt.Sprintf("%s %q", part[0], part[1]))
		}
	}
	if s.Value != "" && !s.acts() {
		subject = append(subject, fmt.Sprintf("with the value %q", s.Value))
	}
	return strings.Join(subject, " ")
}
