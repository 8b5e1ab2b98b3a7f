package linear

import (
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestCriteriaAreReadAsPeopleWriteThem(t *testing.T) {
	for _, c := range []struct {
		markdown, description string
		criteria              []string
	}{
		{"Intro\n\n### Acceptance Criteria\n1. One\n2) Two\n\n### Notes\n- Not one", "Intro\n\n\n### Notes\n- Not one", []string{"One", "Two"}},
		{"Do it\n* [X] Ticked\n+ [ ] Open\n* Plain", "Do it\n* [ ] Ticked\n+ [ ] Open\n* Plain", []string{"Ticked", "Open"}},
		{"```\nAcceptance criteria\n- [x] Code\n```", "```\nAcceptance criteria\n- [x] Code\n```", nil},
		{"Acceptance criteria\n- " + strings.Repeat("я", limit.Criterion), "", []string{strings.Repeat("я", limit.Criterion)}},
		{"Acceptance criteria:\nIt works.", "Acceptance criteria:\nIt works.", nil},
		{describe(state.Task{Description: "Intro", Acceptance: []string{"Two\n# lines"}}), "Intro", []string{"Two # lines"}},
	} {
		description, criteria := splitCriteria(c.markdown)
		if description != c.description || !slices.Equal(criteria, c.criteria) {
			t.Errorf("%q gave %q and %q, want %q and %q", c.markdown, description, criteria, c.description, c.criteria)
		}
	}
}

func TestALongIssueKeepsItsCriteriaAndSaysThatItIsCut(t *testing.T) {
	d := issue{Description: strings.Repeat("a", limit.Text+1) + "\n\nAcceptance criteria\n- It exports"}.draft()
	if err := limit.Length("description", d.Description, limit.Text); err != nil || !strings.HasSuffix(d.Description, cutShort) || !slices.Equal(d.Acceptance, []string{"It exports"}) {
		t.Errorf("the criteria are %q, and the description ends %q: %v", d.Acceptance, d.Description[len(d.Description)-50:], err)
	}
}
