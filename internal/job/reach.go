package job

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/detect"
	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// reach is what one check reads: the files, folders and patterns in it, or with none every file.
type reach []string

func isPattern(text string) bool { return strings.ContainsAny(text, "*?[{") }

// meets reports whether anything that the check reads could be in the folder.
func (r reach) meets(folder string) bool {
	return len(r) == 0 || slices.ContainsFunc(r, func(pattern string) bool {
		base := pattern
		if isPattern(pattern) {
			base, _ = doublestar.SplitPattern(pattern)
		}
		return within(base, folder) || within(folder, base)
	})
}

func within(folder, name string) bool { return folder == "." || disk.Under(folder, name) }

func (s Spec) folderOf(check config.Check) string { return cmp.Or(check.Dir, s.Folder, ".") }

// reaches returns what each check reads: its paths, the folder that it names,
// and the workspace's packages that those use in this very tree. Where that cannot be told, it reads every file.
func (e *execution) reaches(ctx context.Context) ([]reach, error) {
	all := make([]reach, len(e.Commands))
	if !slices.ContainsFunc(e.Commands, func(c config.Check) bool { return len(c.Paths) > 0 }) {
		return all, nil
	}
	uses, err := e.packageUses(ctx)
	for i, check := range e.Commands {
		if all[i] = slices.Clone(check.Paths); len(check.Paths) == 0 {
			continue
		}
		if check.Dir != "" && check.Dir != "." {
			all[i] = append(all[i], check.Dir)
		}
		for grown := true; grown; {
			grown = false
			for user, used := range uses {
				for dir := range used {
					if !slices.Contains(all[i], dir) && all[i].meets(user) {
						all[i], grown = append(all[i], dir), true
					}
				}
			}
		}
		if slices.Contains(all[i], anything) {
			all[i] = nil
		}
	}
	return all, err
}

// anything stands among a package's uses for those that cannot be told.
const anything = "/"

// packageUses returns, by folder, the packages that each package of the workspace
// uses. Manifests alone would miss the imports that work without being declared.
func (e *execution) packageUses(ctx context.Context) (map[string]map[string]bool, error) {
	root, err := os.OpenRoot(e.Checkout.Dir)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	members, err := detect.Members(root.FS(), e.Folder)
	if len(members) == 0 || err != nil {
		return nil, err
	}
	uses, named := map[string]map[string]bool{}, map[string][]string{}
	for _, member := range members {
		uses[member.Dir] = map[string]bool{}
		if member.Opaque {
			uses[member.Dir][anything] = true
		}
		for _, dir := range member.Needs {
			uses[member.Dir][dir] = true
		}
		for _, text := range member.Mentions() {
			named[text] = append(named[text], member.Dir)
		}
	}
	return uses, e.Checkout.Mentions(ctx, e.Tree, slices.Sorted(maps.Keys(named)), func(file, text string) {
		for user := path.Dir(file); user != "."; user = path.Dir(user) {
			for _, dir := range named[text] {
				if uses[user] != nil {
					uses[user][dir] = true
				}
			}
		}
	})
}

// buildsFor reports whether a later check may use what an earlier one makes. Of
// two that name no paths nothing is known, so there it is taken that it does.
func (s Spec) buildsFor(earlier, later int, reaches []reach) bool {
	builder := s.Commands[earlier]
	if builder.Full && !s.Commands[later].Full {
		return false // the later one runs without it at each commit
	}
	return builder.Builds && reaches[later].meets(s.folderOf(builder)) || len(reaches[earlier]) == 0 && len(reaches[later]) == 0
}

// independent reports whether two checks can run at once: neither reads the folder in which the other works.
func (s Spec) independent(a, b int, reaches []reach) bool {
	return !reaches[a].meets(s.folderOf(s.Commands[b])) && !reaches[b].meets(s.folderOf(s.Commands[a]))
}
