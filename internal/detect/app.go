package detect

import (
	"io/fs"
	"path"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

// App returns how to serve a project on $PORT, if one of its scripts is a well-known development server.
func App(repo fs.FS, project string) *config.App {
	f := folder{fsys: repo, path: path.Clean(project), failure: new(error)} // Project reports what cannot be read
	pkg := readPackage(f)
	root := folder{fsys: repo, path: ".", failure: f.failure}
	if !f.hasAny("package.json") {
		return nil
	}
	manager := pkg.manager(f).name
	if manager == "npm" { // a workspace has its lockfile at the top
		manager = readPackage(root).manager(root).name
	}
	for _, name := range []string{"dev", "start"} {
		script, run := pkg.script(name), manager+" run "+name
		switch {
		case strings.ContainsAny(script, "&;|") || matches(`\s(--port|-p)\b`, script):
		case matches(`^next( dev)?($| -)`, script):
			return &config.App{Run: run}
		case script == "react-scripts start":
			return &config.App{Run: "BROWSER=none " + run}
		case matches(`^(vite( dev| serve)?|(astro|nuxt|nuxi) dev|ng serve)($| -)`, script):
			if manager == "npm" {
				run += " --"
			}
			return &config.App{Run: run + ` --port "$PORT"`}
		}
	}
	return nil
}
