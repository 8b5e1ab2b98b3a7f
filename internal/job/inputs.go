package job

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"hash"
	"path"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gaffer-mcp/gaffer/state"
)

// inputs returns a digest of all that each check's result depends on.
func (e *execution) inputs(ctx context.Context, reaches []reach) (digests []string, err error) {
	files, err := e.files(ctx, reaches)
	if err != nil {
		return nil, err
	}
	for i, check := range e.Commands {
		// An earlier command that builds for this one is as much an input as its files are.
		var builders []string
		for j := range i {
			if e.buildsFor(j, i, reaches) {
				builders = append(builders, digests[j])
			}
		}
		recipe, _ := json.Marshal([]any{check, builders, e.Setup, e.Env, e.Copies, e.Ports, e.Salt, e.Sandbox != nil}) // plain data always encodes
		digests = append(digests, state.Digest(string(recipe), files[i]))
	}
	return digests, nil
}

// files sums up the files that each check depends on. An input of set-up counts for every check.
// So does a file that no check's paths take in, so that no change goes unchecked. One that
// only full checks take in counts for all the quick ones, which have a commit to guard.
func (e *execution) files(ctx context.Context, reaches []reach) ([]string, error) {
	sums := slices.Repeat([]string{e.Tree}, len(reaches))
	own, index := map[int]hash.Hash{}, newReaders()
	for i, r := range reaches {
		if index.add(i, r); len(r) > 0 {
			own[i] = sha256.New()
		}
	}
	if len(own) == 0 {
		return sums, nil
	}
	setups := newReaders()
	for i, setup := range e.Setup {
		setups.add(i, setup.Inputs)
	}
	forFull, forQuick := sha256.New(), sha256.New()
	err := e.Checkout.Entries(ctx, e.Tree, func(file string, entry []byte) {
		checks, setsUp := index.of(file), len(setups.of(file)) > 0
		for _, i := range checks {
			own[i].Write(entry)
		}
		if setsUp || len(checks) == 0 {
			forFull.Write(entry)
		}
		if setsUp || !slices.ContainsFunc(checks, func(i int) bool { return !e.Commands[i].Full }) {
			forQuick.Write(entry)
		}
	})
	for i, sum := range own {
		shared := forQuick
		if e.Commands[i].Full {
			shared = forFull
		}
		sums[i] = string(shared.Sum(sum.Sum(nil)))
	}
	return sums, err
}

// readers finds the checks that read a file, in a time that does not grow with how many folders they name.
type readers struct{ named, matched map[string][]int }

func newReaders() readers { return readers{map[string][]int{}, map[string][]int{}} }

// Unnamed returns those of the files that none of the paths, folders and patterns take in.
func Unnamed(files, paths []string) []string {
	index := newReaders()
	index.add(0, paths)
	return slices.DeleteFunc(files, func(file string) bool { return len(index.of(file)) > 0 })
}

func (r readers) add(check int, paths reach) {
	for _, name := range paths {
		// A folder such as [id] may be meant as it is written.
		if r.named[name] = append(r.named[name], check); isPattern(name) {
			r.matched[name] = append(r.matched[name], check)
		}
	}
}

func (r readers) of(file string) []int {
	checks := slices.Clone(r.named["."])
	for name := file; name != "."; name = path.Dir(name) {
		checks = append(checks, r.named[name]...)
		for pattern, users := range r.matched {
			if doublestar.MatchUnvalidated(pattern, name) {
				checks = append(checks, users...)
			}
		}
	}
	slices.Sort(checks)
	return slices.Compact(checks)
}
