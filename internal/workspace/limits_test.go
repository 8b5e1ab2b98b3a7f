package workspace

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestMarkersAddDepthUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		// The second line is in the fence only if the first opens it at the same depth.
		for markers, fenced := range map[int]bool{limit.Markers: false, limit.Markers + 1: true} {
			deep := strings.Repeat(">", markers)
			d := document{lines: []line{{text: deep + "```"}, {text: deep[1:] + "words"}}}
			if d.scan(); d.lines[1].prose == fenced {
				t.Errorf("after %d markers, a line with one fewer is prose: %t", markers, d.lines[1].prose)
			}
		}
	})
}
