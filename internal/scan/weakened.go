package scan

import (
	"fmt"
	"io"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// Flag is an edit that may let the checks pass without the work being right.
type Flag struct{ File, What string }

// Weakened reads a task's whole change (see [DiffFlags]) and flags what a reviewer
// should see: tests deleted, skipped or thinned out, and edits to what runs them.
// Tests that are added, renamed in place or moved to another file raise no flag.
func Weakened(r io.Reader) ([]Flag, error) {
	var edits []*edit
	for e, err := range events(r) {
		if err != nil {
			return nil, err
		}
		if e.kind == fileStart {
			edits = append(edits, newEdit(e.file))
		} else if len(edits) > 0 {
			edits[len(edits)-1].read(e)
		}
	}

	gained, assertions := map[string]int{}, 0
	for _, ed := range edits {
		ed.endBlock()
		assertions += ed.assertions
		for _, name := range ed.gained {
			gained[name]++
		}
	}
	var flags []Flag
	for _, ed := range edits {
		for _, what := range append(ed.testFlags(gained, assertions), ed.settingsFlags()...) {
			flags = append(flags, Flag{ed.name(), what})
		}
	}
	return flags, nil
}

// testFlags judges one file, given the cases gained and the balance of assertions in the whole change.
func (ed *edit) testFlags(gained map[string]int, assertions int) []string {
	if isTestFile(ed.from) {
		switch {
		case ed.to == "":
			return []string{"test file deleted"}
		case !isTestFile(ed.to), re(setAside).MatchString(ed.to) && !re(setAside).MatchString(ed.from):
			return []string{fmt.Sprintf("test file %s renamed so that it may no longer run", ed.from)}
		}
	}
	var flags, lost []string
	for _, name := range ed.lost {
		if gained[name]--; gained[name] < 0 {
			lost = append(lost, name)
		}
	}
	if len(lost) > 0 {
		flags = append(flags, words.Count(len(lost), "test case")+" removed: "+excerpt(lost))
	}
	moved := len(lost) < len(ed.lost) && assertions >= 0
	if ed.assertions < 0 && !moved {
		flags = append(flags, words.Count(-ed.assertions, "assertion")+" removed")
	}
	if len(ed.skips) > 0 {
		flags = append(flags, words.Count(len(ed.skips), "skip")+" added: "+excerpt(ed.skips))
	}
	return flags
}

func (ed *edit) settingsFlags() []string {
	switch {
	case ed.settings == nil, ed.settings.reader != nil && len(ed.changed) == 0:
		return nil
	case ed.from == "":
		return []string{ed.settings.what + " added"}
	case ed.to == "":
		return []string{ed.settings.what + " deleted"}
	case ed.from != ed.to:
		return []string{ed.settings.what + " moved from " + ed.from}
	}
	return []string{ed.settings.what + " changed"}
}

// excerpt shortens a list to what fits in a line of a pull request.
func excerpt(items []string) string {
	const most = 120
	return limit.Clip(strings.Join(items[:min(len(items), most)], ", "), most)
}
