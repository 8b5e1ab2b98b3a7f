package studio

import (
	"testing"

	"github.com/gaffer-mcp/gaffer/state"
)

// An imported client's title is whatever its README says.
func TestAClientWhoseTitleHasNoLetterIsScrubbedByItsName(t *testing.T) {
	if got := scrubber(state.Client{Name: "acme", Title: "—"})("Ask Acme first"); got != "Ask the client first" {
		t.Errorf("got %q", got)
	}
}
