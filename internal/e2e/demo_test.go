package e2e

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestDemoShowsTheGatesAtWork(t *testing.T) {
	t.Parallel()
	story := rig.New(t).With("CLAUDECODE=1").MustGaffer("demo")
	for _, moment := range []string{"total 3 4 gave 4, want 7", "the qa gate is stale", "state: completed", "Merged acme-corp/shop/sprint-001"} {
		_, rest, found := strings.Cut(story, moment)
		if !found {
			t.Fatalf("the demo does not go on to %q:\n%s", moment, story)
		}
		story = rest
	}
}
