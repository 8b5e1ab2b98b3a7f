package limit_test

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAListIsCollectedUpToTheLimits(t *testing.T) {
	rig.Broad(t)
	rig.UnderCaps(t, func(t *testing.T) {
		const parts = 128
		for _, c := range []struct {
			pages int
			// item is the one item of each page, and more is added to the first.
			item, more, refusal string
		}{
			{limit.Pages, "a", "", ""},
			{limit.Pages + 1, "a", "", "limit of 2000 pages"},
			{parts + 1, strings.Repeat("a", limit.Listing/parts-len(`[""]`)), "", ""},
			{parts + 1, strings.Repeat("a", limit.Listing/parts-len(`[""]`)), "a", "limit of 128 MiB"},
		} {
			asked := 0
			all, err := limit.Collect(func() ([]string, bool, error) {
				page := []string{strings.Clone(c.item + c.more)}
				asked, c.more = asked+1, ""
				return page, asked < c.pages, nil
			})
			if c.refusal == "" && (err != nil || len(all) != c.pages) {
				t.Errorf("of %d pages it took %d: %v", c.pages, len(all), err)
			}
			if c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal) || all != nil || asked != c.pages-1) {
				t.Errorf("it asked for %d of %d pages, took %d and said %v, want %q", asked, c.pages, len(all), err, c.refusal)
			}
		}
	})
}
