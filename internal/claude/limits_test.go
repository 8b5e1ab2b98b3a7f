package claude

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAMessageIsCountedOnceUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		one := usage{Input: 1}
		for past := range 2 {
			var m meter
			for n := range limit.Metered + past {
				m.add(fmt.Sprint(n), "opus", one)
			}
			if again := m.add("0", "opus", one); again != (past == 1) {
				t.Errorf("%d past the limit, the first message was counted again: %t", past, again)
			}
		}
	})
}

func TestAMessageWithTooLongANameIsNotCounted(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		for past := range 2 {
			id := strings.Repeat("a", limit.MessageName+past-len("opus"))
			if counted := new(meter).add(id, "opus", usage{Input: 1}); counted != (past == 0) {
				t.Errorf("%d past the limit, it was counted: %t", past, counted)
			}
		}
	})
}
