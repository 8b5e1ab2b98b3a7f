package detect

import (
	"cmp"
	"io/fs"
	"path"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// Folder is [Project] for a project in one folder of a repository, which may be its top. A
// package of a workspace gets the workspace's set-up, its own checks, and the builds that those may need.
func Folder(repo fs.FS, dir string) (Found, error) {
	if dir == "" {
		return Project(repo)
	}
	members, _ := Members(repo, "") // what is wrong outside the folder is not this project's concern
	if whole, err := Project(repo); err == nil && slices.ContainsFunc(whole.Checks, func(c Check) bool { return disk.Under(dir, c.Dir) }) {
		return whole.share(dir, members), nil
	}
	sub, err := fs.Sub(repo, dir)
	if err != nil {
		return Found{}, err
	}
	found, err := Project(sub)
	for i, c := range found.Checks {
		if c.Dir != "" {
			found.Checks[i].Dir, found.Checks[i].Paths = path.Join(dir, c.Dir), under(dir, c.Paths)
		}
	}
	for i, s := range found.Setup {
		found.Setup[i].Inputs, found.Setup[i].Creates = under(dir, s.Inputs), under(dir, s.Creates)
	}
	return found, err
}

// share narrows a workspace to the packages in one folder.
func (whole Found) share(dir string, members []Member) (found Found) {
	needed := map[string]bool{".": true, "": true}
	for _, member := range slices.Backward(members) {
		if disk.Under(dir, member.Dir) || needed[member.Dir] {
			for _, need := range member.Needs {
				needed[need] = true
			}
		}
	}
	for _, c := range whole.Checks {
		if disk.Under(dir, c.Dir) || c.Builds && needed[c.Dir] {
			c.Dir = cmp.Or(c.Dir, ".")
			found.Checks = append(found.Checks, c)
		}
	}
	for _, s := range whole.Setup {
		s.Dir = "."
		found.Setup = append(found.Setup, s)
	}
	return found
}
