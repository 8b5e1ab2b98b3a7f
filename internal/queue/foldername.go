package queue

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// NameFolder returns a free name for a project of [OwnClient] in dir, unless no agent may be given that folder.
func (q Queue) NameFolder(dir string, all []state.Project) (string, error) {
	if home, _ := os.UserHomeDir(); config.Within(dir, home) || config.Within(dir, string(q.Config.Home)) || config.Within(string(q.Config.Home), dir) {
		return "", fmt.Errorf("%s holds your home or gaffer's, or is inside gaffer's; give the project a folder of its own", dir)
	}
	name := cmp.Or(workspace.Slug(limit.Clip(filepath.Base(dir), limit.Name/2)), "project")
	if slices.ContainsFunc(all, func(p state.Project) bool { return p.Client == OwnClient && p.Name == name }) {
		name += "-" + state.Digest(dir)[:6]
	}
	return name, nil
}
