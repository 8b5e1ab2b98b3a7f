package browser

import (
	"cmp"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Scenario is what a person would do in the app, and what they should see.
type Scenario struct {
	Name  string `json:"name"`
	Size  string `json:"size,omitempty" jsonschema:"desktop (default) or phone"`
	Steps []Step `json:"steps"`
}

// Step is one action or expectation. Role, Name and Text find an element, and
// all that are given must fit. Case and spacing never matter. Name is the whole
// accessible name, less any punctuation around it; Text is some whole words.
type Step struct {
	Do      string `json:"do" jsonschema:"go, click, type, select, hover, press, wait, expect or screenshot"`
	URL     string `json:"url,omitempty" jsonschema:"Path in the app"`
	Role    string `json:"role,omitempty"`
	Name    string `json:"name,omitempty" jsonschema:"Accessible name or label"`
	Text    string `json:"text,omitempty" jsonschema:"Visible words"`
	In      string `json:"in,omitempty" jsonschema:"Words of its row or card"`
	Value   string `json:"value,omitempty" jsonschema:"To type, select, press or expect"`
	Absent  bool   `json:"absent,omitempty"`
	Status  int    `json:"status,omitempty" jsonschema:"Expected HTTP error"`
	Seconds int    `json:"seconds,omitempty"`
}

// Validate returns the first thing wrong with the scenarios, and how to fix it.
func Validate(scenarios []Scenario) error {
	if len(scenarios) == 0 {
		return errors.New("there is no scenario; give at least one")
	}
	named := map[string]bool{}
	for i, s := range scenarios {
		if blank(s.Name) {
			return fmt.Errorf("scenario %d has no name; name the feature that it proves", i+1)
		}
		if err := limit.Length(fmt.Sprintf("the name of scenario %d", i+1), s.Name, limit.Title); err != nil {
			return err
		}
		if named[s.Name] {
			return fmt.Errorf("two scenarios are named %q; rename one", s.Name)
		}
		named[s.Name] = true
		if err := s.validate(); err != nil {
			return fmt.Errorf("scenario %q: %w", s.Name, err)
		}
	}
	return nil
}

func (s Scenario) validate() error {
	if !slices.Contains([]string{"", "desktop", "phone"}, s.Size) {
		return fmt.Errorf("%q is no size; use desktop or phone", limit.Clip(s.Size, limit.Name))
	}
	if err := limit.Count("steps", s.Steps, limit.Items); err != nil {
		return err
	}
	count := map[string]int{}
	for i, step := range s.Steps {
		if err := step.validate(); err != nil {
			return fmt.Errorf("step %d: %w", i+1, err)
		}
		if count[step.Do]++; count["screenshot"] > limit.Shots {
			return fmt.Errorf("step %d: a scenario takes at most %d screenshots, besides the one at its end; drop this one", i+1, limit.Shots)
		}
	}
	switch {
	case count["expect"] == 0:
		return errors.New(`it expects nothing, so it proves nothing; add a step such as {"do":"expect","text":"Saved"}`)
	case s.Steps[0].Do != "go":
		return errors.New(`step 1: no page is open yet; start with {"do":"go","url":"/"}`)
	}
	return nil
}

// takes returns the properties that a kind of step may have, or nil for an unknown kind.
func takes(do string) []string {
	switch do {
	case "go":
		return []string{"url", "status", "seconds"}
	case "click", "hover":
		return []string{"role", "name", "text", "in", "status", "seconds"}
	case "type", "select":
		return []string{"role", "name", "in", "value", "status", "seconds"}
	case "press":
		return []string{"value", "status", "seconds"}
	case "expect", "wait":
		return []string{"url", "role", "name", "text", "in", "value", "absent", "seconds"}
	case "screenshot":
		return []string{}
	}
	return nil
}

func (s Step) validate() error {
	allowed := takes(s.Do)
	if allowed == nil {
		return fmt.Errorf("%q is no step; use go, click, type, select, hover, press, wait, expect or screenshot", limit.Clip(s.Do, limit.Name))
	}
	for _, p := range []struct {
		name  string
		given bool
	}{
		{"url", s.URL != ""}, {"role", s.Role != ""}, {"name", s.Name != ""}, {"text", s.Text != ""}, {"in", s.In != ""},
		{"value", s.Value != ""}, {"absent", s.Absent}, {"status", s.Status != 0}, {"seconds", s.Seconds != 0},
	} {
		if p.given && !slices.Contains(allowed, p.name) {
			return fmt.Errorf("%s has no %s; it takes %s", s.Do, p.name, cmp.Or(strings.Join(allowed, ", "), "nothing"))
		}
	}
	if err := cmp.Or(
		limit.Length("url", s.URL, limit.Path), limit.Length("role", s.Role, limit.Name),
		limit.Length("name", s.Name, limit.Title), limit.Length("text", s.Text, limit.Title),
		limit.Length("in", s.In, limit.Title), limit.Length("value", s.Value, limit.Criterion),
	); err != nil {
		return err
	}
	switch {
	case s.Status != 0 && (s.Status < 400 || s.Status > 599):
		return fmt.Errorf("status %d is no error; give one from 400 to 599, or none", s.Status)
	case s.Seconds < 0 || s.Seconds > limit.StepSeconds:
		return fmt.Errorf("seconds is %d; give 1 to %d", s.Seconds, limit.StepSeconds)
	case s.Role != "" && !isRole(s.Role):
		return fmt.Errorf("%q is no ARIA role; use one such as button, link, textbox, checkbox, combobox or heading", s.Role)
	case s.URL != "" && (s.finds() || s.In != "" || s.Value != ""):
		return errors.New("it has both a url and an element; make two steps of it")
	case s.URL != "" || s.Do == "go":
		return validatePath(s.URL)
	case s.Do == "press":
		_, err := parseKey(s.Value)
		return err
	case s.Do == "select" && blank(s.Value):
		return errors.New("select names no option; give its text as value")
	case s.Do != "screenshot" && !s.pauses() && !s.finds():
		return fmt.Errorf("%s does not say what; it takes %s", s.Do, strings.Join(allowed, ", "))
	}
	return nil
}

func validatePath(path string) error {
	if _, err := url.Parse(path); err != nil || !strings.HasPrefix(path, "/") || strings.HasPrefix(path, "//") || strings.Contains(path, `\`) {
		return fmt.Errorf("%q is not an address in the app; give a path such as /cart?step=2", path)
	}
	return nil
}

// isRole knows the roles that Chromium reports. A misspelt one would be absent from every page.
func isRole(role string) bool {
	return slices.Contains(strings.Fields(`alert alertdialog application article banner blockquote button caption cell
		checkbox code columnheader combobox complementary contentinfo definition dialog document feed figure form grid
		gridcell group heading image link list listbox listitem log main marquee math menu menubar menuitem
		menuitemcheckbox menuitemradio meter navigation note option paragraph progressbar radio radiogroup region row
		rowgroup rowheader scrollbar search searchbox separator slider spinbutton status switch tab table tablist
		tabpanel term textbox time timer toolbar tooltip tree treegrid treeitem`), plainRole(role))
}

func blank(text string) bool { return strings.TrimSpace(text) == "" }

func (s Step) finds() bool { return !blank(s.Role + s.Name + s.Text) }

func (s Step) pauses() bool { return s.Seconds > 0 && s == Step{Do: "wait", Seconds: s.Seconds} }

func (s Step) acts() bool { return s.Do != "expect" && s.Do != "wait" && s.Do != "screenshot" }
