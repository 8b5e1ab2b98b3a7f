package scan

import (
	"encoding/base64"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAScanStopsAtTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		for _, lines := range []int{limit.Findings - 1, limit.Findings, limit.Findings + 1} {
			patch := diff(t, nil, files{"a": strings.Repeat("art\n", lines), "b": "b"})
			got, err := Patch(io.MultiReader(patch, iotest.ErrReader(errors.New("it read on"))), testRules)
			if stopped := err == nil; stopped != (lines >= limit.Findings) || stopped && len(got) != limit.Findings {
				t.Errorf("of %d findings it gave %d, and %v", lines, len(got), err)
			}
		}
	})
}

func TestEncodingsAreUndoneUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		text := "token " + githubToken(1)
		for layers := range limit.Encodings + 2 {
			if found := whats(t, text, Rules{}); (found != "") != (layers <= limit.Encodings) {
				t.Errorf("under %d layers it found %q", layers, found)
			}
			text = base64.StdEncoding.EncodeToString([]byte(text))
		}
	})
}
