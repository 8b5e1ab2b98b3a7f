package hook

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/studio"
)

func TestAFaultWhileReadingTheClaimsIsAnError(t *testing.T) {
	h := hook{opened: new(studio.Studio)} // with no database, reading it panics
	if _, err := h.remind(t.Context()); err == nil || !strings.Contains(err.Error(), "a fault in gaffer itself") {
		t.Fatalf("got %v, want the fault as an error", err)
	}
}
