package scan

import (
	"cmp"
	"slices"
	"strings"
)

// edit tallies what the patch of one file does to tests and their settings.
type edit struct {
	change
	language *language
	settings *settingsFile
	old, new side

	lost, gained []string       // test cases
	skips        []string       // added ones
	assertions   int            // added less removed
	changed      map[string]int // settings, added less removed; none is zero
}

// side is the file before or after the change, as far as the current hunk shows it.
type side struct {
	sign         int
	inComment    bool
	readSettings settingsReader
	cases, skips []string // in the current block of changed lines
}

func newEdit(file change) *edit {
	return &edit{
		change:   file,
		language: cmp.Or(languageOf(file.from), languageOf(file.to)),
		settings: cmp.Or(settingsOf(file.from), settingsOf(file.to)),
		changed:  map[string]int{},
	}
}

func (ed *edit) read(e event) {
	if ed.language == nil && ed.settings == nil {
		return
	}
	line := strings.TrimRight(strings.TrimPrefix(string(e.text), "\uFEFF"), " \t\r\n")
	switch e.kind {
	case hunkStart:
		ed.endBlock()
		ed.old, ed.new = side{sign: -1}, side{sign: +1}
		if ed.settings != nil && ed.settings.reader != nil {
			ed.old.readSettings = ed.settings.reader(line, e.line <= 1)
			ed.new.readSettings = ed.settings.reader(line, e.line <= 1)
		}
	case removedLine:
		ed.tally(&ed.old, line)
	case addedLine:
		ed.tally(&ed.new, line)
	case contextLine:
		// It cancels out, unless the change has put it in a comment or another section.
		ed.tally(&ed.old, line)
		ed.tally(&ed.new, line)
		ed.endBlock()
	}
}

func (ed *edit) tally(s *side, line string) {
	if s.readSettings != nil {
		for _, setting := range s.readSettings(line) {
			if ed.changed[setting] += s.sign; ed.changed[setting] == 0 {
				delete(ed.changed, setting)
			}
		}
	}
	l := ed.language
	line = strings.TrimSpace(line)
	if l == nil || s.isComment(line) {
		return
	}
	for _, groups := range re(l.testCase).FindAllStringSubmatch(line, -1) {
		name := cmp.Or(groups[1:]...)
		if name == "" { // so it cannot be recognised in another file
			name = "unnamed in " + ed.name()
		}
		s.cases = append(s.cases, name)
	}
	ed.assertions += s.sign * len(re(l.assertion).FindAllStringIndex(line, -1))
	if re(l.skip).MatchString(line) || l.restrict != "" && ed.from != "" && re(l.restrict).MatchString(line) {
		s.skips = append(s.skips, line)
	}
}

func (s *side) isComment(line string) bool {
	if s.inComment || strings.HasPrefix(line, "/*") {
		s.inComment = !strings.Contains(line, "*/")
		return true
	}
	return re(`^(//|#)`).MatchString(line) && !re(`^(//\s*(go:|\+)build|#!?\[|#(if|expect|require)\b)`).MatchString(line)
}

// endBlock settles a run of changed lines. A case that gives way to another in the same place was renamed.
func (ed *edit) endBlock() {
	removed, added := without(ed.old.cases, ed.new.cases), without(ed.new.cases, ed.old.cases)
	if len(removed) > len(added) {
		ed.lost = append(ed.lost, removed...)
	}
	ed.gained = append(ed.gained, added...)
	ed.skips = append(ed.skips, without(ed.new.skips, ed.old.skips)...)
	ed.old.cases, ed.new.cases, ed.old.skips, ed.new.skips = nil, nil, nil, nil
}

// without takes one item out of items for each that is equal to it in others.
func without(items, others []string) []string {
	counts := map[string]int{}
	for _, other := range others {
		counts[other]++
	}
	return slices.DeleteFunc(slices.Clone(items), func(item string) bool {
		counts[item]--
		return counts[item] >= 0
	})
}
