package workspace

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

var errNoFrontMatter = errors.New(`line 1: the front matter is missing or not closed; ` +
	`start the file with a line "---", then lines such as "status: active", then another "---"`)

// frontLine captures a line's indent, key, colon, the gap after it, the value and any comment.
var frontLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\s*)([^\s#:][^:]*)(:)(\s*?)("(?:[^"\\]|\\.)*"|'(?:[^']|'')*'|[^\s#].*?|)(\s+#.*|\s*)$`)
})

// An entry is one top-level key of the front matter. Entries are read one by one, because what people type
// there (`goal: Phase 2: checkout`) is often not valid YAML, and one such line must not hide the others.
type entry struct {
	span
	key                    string // folded
	head, gap, value, tail string // the first line, in pieces
}

// isBlock reports whether the value is a YAML block, in which a # is text.
func (e entry) isBlock() bool { return strings.IndexAny(e.value, "|>") == 0 }

func (d *document) findFront() span {
	start := 0
	for i, l := range d.lines {
		switch fence := strings.TrimRight(l.text, " \t"); {
		case start == 0 && fence == "---":
			start = i + 1
		case start == 0 && !d.blank(i):
			return span{}
		case fence == "---" || fence == "...":
			return span{start, i}
		}
	}
	return span{}
}

func (d *document) entries() []entry {
	var entries []entry
	indent, ended := 0, false
	for i := d.front.start; i < d.front.stop; i++ {
		text := d.lines[i].text
		trimmed := strings.TrimLeft(text, " \t")
		depth := len(text) - len(trimmed)
		m := frontLine().FindStringSubmatch(text)
		// gaffer replaces the whole of these two values, so a key that slipped below one must not be part of it.
		slipped := m != nil && m[4] != "" && len(entries) > 0 && words.OneOf(entries[len(entries)-1].key, "status closeddate")
		switch {
		case len(entries) > 0 && depth > indent && !slipped:
			last := &entries[len(entries)-1]
			if trimmed != "" && !ended && (last.isBlock() || trimmed[0] != '#') {
				last.stop = i + 1
			}
		case m != nil:
			indent, ended = depth, false
			entries = append(entries, entry{span{i, i + 1}, fold(m[2]), m[1] + m[2] + m[3], m[4], m[5], m[6]})
		case trimmed != "" && trimmed[0] != '#':
			ended = true // a stray line is no part of the value above it, and nor is what follows
		}
	}
	return entries
}

// value reads an entry as text: quoted and block values by YAML's rules, anything else as typed.
func (d *document) value(e entry) string {
	lines := []string{e.value}
	for _, l := range d.lines[e.start+1 : e.stop] {
		lines = append(lines, l.text)
	}
	typed := strings.TrimSpace(strings.Join(lines, "\n"))
	if strings.IndexAny(typed, `"'|>`) == 0 {
		var parsed struct{ Value string }
		if DecodeYAML("value: "+typed+"\n", &parsed) == nil {
			return strings.TrimSpace(parsed.Value)
		}
	}
	if words.OneOf(typed, "~ null Null NULL") {
		return ""
	}
	// In "goal: Fix #12 # agreed" only the second # starts a comment.
	if remark, _, _ := strings.Cut(e.tail, " # "); len(digitsOf(remark)) > 0 && e.key == "goal" && !strings.Contains(remark, "# ") {
		lines[0] += remark
	}
	for i := range lines {
		lines[i] = strings.TrimSpace(lines[i])
	}
	return strings.TrimSpace(strings.Join(lines, " "))
}

func (d *document) entry(key string) (entry, bool) {
	for _, e := range d.entries() {
		if e.key == fold(key) {
			return e, true
		}
	}
	return entry{}, false
}

// get returns the value of a key, or "" when it is absent.
func (d *document) get(key string) string {
	if e, ok := d.entry(key); ok {
		return d.value(e)
	}
	return ""
}

// set gives a key a value, already written as YAML, and keeps the key's spelling and comments.
func (d *document) set(key, value string) {
	all, found := d.entries(), false
	for _, e := range slices.Backward(all) {
		if e.key == fold(key) {
			found = true
			d.replace(e, value)
		}
	}
	if found {
		return
	}
	indent := ""
	if len(all) > 0 {
		last := all[len(all)-1].head // any deeper, and the new line would continue its value
		indent = strings.TrimSuffix(last, strings.TrimLeft(last, " \t"))
	}
	d.insert(d.front.stop, indent+strings.TrimSpace(key+": "+value))
}

func (d *document) replace(e entry, value string) {
	if value == "" {
		e.gap = ""
	} else if e.gap == "" {
		e.gap = " "
	}
	d.lines[e.start].text = e.head + e.gap + value + e.tail
	if e.stop > e.start+1 {
		comments := slices.DeleteFunc(slices.Clone(d.lines[e.start+1:e.stop]), func(l line) bool {
			return e.isBlock() || !strings.HasPrefix(strings.TrimSpace(l.text), "#")
		})
		d.lines = slices.Replace(d.lines, e.start+1, e.stop, comments...)
		d.scan()
	}
}
