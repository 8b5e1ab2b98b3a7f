package job

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"hash"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/detect"
	"github.com/gaffer-mcp/gaffer/state"
)

// reach is what one check reads: the files, folders and patterns in it, or with none every file.
type reach []string

func (r reach) has(file string) bool {
	return slices.ContainsFunc(r, func(pattern string) bool {
		return within(pattern, file) || strings.ContainsAny(pattern, "*?[{") &&
			(doublestar.MatchUnvalidated(pattern, file) || doublestar.MatchUnvalidated(pattern+"/**", file))
	})
}

// meets reports whether anything that the check reads could be in the folder.
func (r reach) meets(folder string) bool {
	return len(r) == 0 || slices.ContainsFunc(r, func(pattern string) bool {
		base := pattern
		if strings.ContainsAny(pattern, "*?[{") {
			base, _ = doublestar.SplitPattern(pattern)
		}
		return within(base, folder) || within(folder, base)
	})
}

func within(folder, name string) bool {
	rest, ok := strings.CutPrefix(name, folder)
	return folder == "." || ok && (rest == "" || rest[0] == '/')
}

func (s Spec) folderOf(check config.Check) string { return cmp.Or(check.Dir, s.Folder, ".") }

// reaches returns what each check reads: its paths, the folder that it names,
// and the workspace's packages that those use in this very tree.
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
	}
	return all, err
}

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
	var texts []string
	for _, member := range members {
		uses[member.Dir] = map[string]bool{}
		for _, dir := range member.Needs {
			uses[member.Dir][dir] = true
		}
		for _, text := range member.Mentions() {
			named[text], texts = append(named[text], member.Dir), append(texts, text)
		}
	}
	return uses, e.Checkout.Mentions(ctx, e.Tree, texts, func(file, text string) {
		for user := path.Dir(file); user != "."; user = path.Dir(user) {
			for _, dir := range named[text] {
				if uses[user] != nil {
					uses[user][dir] = true
				}
			}
		}
	})
}

// inputs returns a digest of all that each check's result depends on. A file
// that no check's paths take in counts for every check, so that no change goes unchecked.
// One that only full checks take in counts for the quick ones, which have a commit to guard.
func (e *execution) inputs(ctx context.Context, reaches []reach) (digests []string, err error) {
	sums := map[int]hash.Hash{}
	for i, r := range reaches {
		if len(r) > 0 {
			sums[i] = sha256.New()
		}
	}
	reads := make([]bool, len(reaches))
	if len(sums) > 0 {
		err = e.Checkout.Entries(ctx, e.Tree, func(file string, entry []byte) {
			var byAny, byQuick bool
			for i := range sums {
				reads[i] = reaches[i].has(file)
				byAny, byQuick = byAny || reads[i], byQuick || reads[i] && !e.Commands[i].Full
			}
			for i, sum := range sums {
				if reads[i] || !byAny || !byQuick && !e.Commands[i].Full || e.setsUp(file) {
					sum.Write(entry)
				}
			}
		})
	}
	for i, check := range e.Commands {
		files := e.Tree
		if sum, narrowed := sums[i]; narrowed {
			files = string(sum.Sum(nil))
		}
		// An earlier command that builds for this one is as much an input as its files are.
		var builders []string
		for j := range i {
			if e.buildsFor(j, i, reaches) {
				builders = append(builders, digests[j])
			}
		}
		recipe, _ := json.Marshal([]any{check, builders, e.Setup, e.Env, e.Copies, e.Ports, e.Salt, e.Sandbox != nil}) // plain data always encodes
		digests = append(digests, state.Digest(string(recipe), files))
	}
	return digests, err
}

// setsUp reports whether a file is an input of set-up, and so decides what is installed for every check.
func (s Spec) setsUp(file string) bool {
	return slices.ContainsFunc(s.Setup, func(setup config.Setup) bool { return slices.Contains(setup.Inputs, file) })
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
