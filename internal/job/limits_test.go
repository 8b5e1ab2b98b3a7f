package job

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/state"
)

// Chromium makes no picture this large, so no door leads here.
func TestAScreenshotIsKeptUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		for past := range 2 {
			a := album{from: t.TempDir(), to: t.TempDir()}
			shot := filepath.Join(a.from, "1-end.jpg")
			if err := os.WriteFile(shot, make([]byte, limit.Screenshot+past), 0o600); err != nil {
				t.Fatal(err)
			}
			_, err := a.file(browser.Outcome{Name: "Cart", Screenshots: []string{shot}})
			refused := err != nil && strings.Contains(err.Error(), "limit of 4 MiB")
			if kept, _ := os.ReadDir(a.to); len(kept) != 1-past || refused != (past == 1) {
				t.Errorf("%d past the limit, %d were kept: %v", past, len(kept), err)
			}
		}
	})
}

func TestPortsAreGivenToCheckoutsUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		var given []state.PortRangesRow
		for n := range limit.PortRanges {
			free := candidates("shop", given)
			if len(free) == 0 {
				t.Fatalf("checkout %d has no ports", n+1)
			}
			given = append(given, state.PortRangesRow{First: free[0], Busy: true})
		}
		if free := candidates("shop", given); len(free) > 0 {
			t.Errorf("one checkout too many is offered %v", free)
		}
	})
}
