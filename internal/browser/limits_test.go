package browser_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAStepChoosesAmongElementsUpToTheLimit(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	rig.UnderCaps(t, func(t *testing.T) {
		buttons := func(n int) string { return "<button>Pay</button>" + strings.Repeat("<button>Add</button>", n-1) }
		pay := steps{{Do: "click", Role: "button", Text: "Pay", Seconds: 2}, {Do: "expect", Text: "Pay"}}
		tell(t, newOrder(t), []story{
			{name: "at the limit", page: buttons(limit.Matches), steps: pay},
			{name: "past it", page: buttons(limit.Matches + 1), steps: pay, fails: 2, why: fmt.Sprintf("more than %d elements", limit.Matches)},
		})
	})
}
