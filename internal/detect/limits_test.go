package detect

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAMakefilesVariableIsExpandedUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		fits := strings.Repeat("a", limit.MakeVariable)
		m := makefile{variables: map[string]string{"FITS": fits, "OVER": fits + "a"}}
		if got := m.expand("$(OVER) $(FITS)"); got != "$(OVER) "+fits {
			t.Errorf("it expands to %d bytes: %.20q", len(got), got)
		}
	})
}
