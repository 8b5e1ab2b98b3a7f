package linearql

import (
	"net/http"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
)

func TestAnIssueComesWithAllItsRelations(t *testing.T) {
	l := linear.New(t, &fault.Injector{})
	var blockers []string
	for range 51 {
		blockers = append(blockers, l.File(linear.Issue{Title: "Part"}))
	}
	whole := l.Issue(l.File(linear.Issue{Title: "Whole", BlockedBy: blockers}))
	found, err := Client{URL: l.URL, HTTP: http.DefaultClient, Authorize: Key(linear.Key)}.Issues(t.Context(), []string{whole.ID})
	if err != nil {
		t.Fatal(err)
	}
	related := map[string]bool{}
	for _, relation := range found[0].InverseRelations.Nodes {
		related[relation.Issue.Id] = true
	}
	if len(related) != len(blockers) {
		t.Errorf("it came with %d of its %d blockers", len(related), len(blockers))
	}
}
