package gate

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// gist is the second line of an exhibit, for a client that shows only the first few.
// For the brief that is what it grants, with whatever is new first.
func (p *Policy) gist(g Gate, work Work, s subject) string {
	if g.PerTask() {
		return fmt.Sprintf("\n%s: %s", work.Task.ID, work.Task.Title)
	}
	if g.Name != Brief {
		return ""
	}
	proposed, _ := config.ParseProject(s.files[0].Content) // it has been found fit to sign
	signed := grants(p.Settings)
	var fresh, old []string
	for _, grant := range grants(proposed) {
		switch {
		case slices.Contains(fresh, grant) || slices.Contains(old, grant):
		case slices.Contains(signed, grant):
			old = append(old, grant)
		default:
			fresh = append(fresh, grant)
		}
	}
	if len(fresh)+len(old) == 0 {
		return ""
	}
	return "\nIt lets gaffer " + limit.Clip(strings.Join(append(fresh, old...), "; "), limit.Criterion)
}

// grants lists what signing the settings lets gaffer do.
func grants(settings config.Project) (all []string) {
	for _, setup := range settings.Setup {
		all = append(all, "run "+setup.Run)
	}
	for _, check := range settings.AllChecks() {
		all = append(all, "run "+check.Run)
		if known := settings.KnownFailures[check.Label()]; len(known) > 0 {
			all = append(all, "pass over the failures of "+words.Join(known))
		}
	}
	if settings.App != nil {
		all = append(all, "run "+settings.App.Run)
	}
	for _, name := range slices.Sorted(maps.Keys(settings.MCP)) {
		all = append(all, "run "+settings.MCP[name])
	}
	for _, file := range settings.Worktree.Copy {
		all = append(all, "copy "+file+" into worktrees")
	}
	for _, file := range settings.Worktree.CopyUnattended {
		all = append(all, "show "+file+" to unattended agents")
	}
	return all
}
