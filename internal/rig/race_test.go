//go:build race

package rig_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// watched is a test whose failure can be looked at.
type watched struct {
	*testing.T
	cleanups []func()
	failure  string
}

func (w *watched) Cleanup(do func())                 { w.cleanups = append(w.cleanups, do) }
func (w *watched) Fatalf(format string, args ...any) { w.failure = fmt.Sprintf(format, args...) }

func TestARaceInAnUnheardProgramFailsTheTest(t *testing.T) {
	inner := &watched{T: t}
	w := rig.New(inner)
	w.Run(w.Command("sh", "-c", `"$0" 2>/dev/null || true`, rig.Build(t, "./internal/rig/testdata/racy", "-race")))
	for _, do := range slices.Backward(inner.cleanups) {
		do()
	}
	if !strings.Contains(inner.failure, "DATA RACE") {
		t.Errorf("the test ended with %q", inner.failure)
	}
}

func TestGafferIsBuiltWithTheDetector(t *testing.T) {
	w := rig.New(t)
	if out := w.Run(w.Command("go", "version", "-m", rig.Gaffer(t))); !strings.Contains(out.Stdout, "-race=true") {
		t.Error(out)
	}
}
