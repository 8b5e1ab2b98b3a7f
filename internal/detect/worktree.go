package detect

import (
	"io/fs"
	"path"
	"regexp"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// Worktree returns the local settings files that a project's checkout has, of which the caller
// keeps those that git ignores, and the variables by which the project is told what port to listen on.
func Worktree(repo fs.FS, project string) (found config.Worktree) {
	dirs := []string{".", path.Clean(project)}
	members, _ := Members(repo, project) // Project reports what cannot be read
	for _, member := range members {
		if project == "" || disk.Under(project, member.Dir) {
			dirs = append(dirs, member.Dir)
		}
	}
	// Others that end in PORT, such as DB_PORT, say where some other program listens.
	own := regexp.MustCompile(`(?m)(?:^|^export |\$\{?)((?:APP_|HTTP_|SERVER_|WEB_|VITE_)?PORT)\b`)
	for _, dir := range slices.Compact(dirs) {
		f := folder{fsys: repo, path: dir, failure: new(error)}
		// Those for production or staging are for a person to add.
		local := f.existing(".env", ".env.local", ".env.development", ".env.development.local", ".env.test", ".env.test.local")
		found.Copy = append(found.Copy, under(dir, local)...)
		for _, match := range own.FindAllStringSubmatch(f.read(append(local, ".env.example", ".env.sample", "package.json", "Procfile")...), -1) {
			if !slices.Contains(found.Ports, match[1]) {
				found.Ports = append(found.Ports, match[1])
			}
		}
	}
	return found
}
