package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	joint       = ' ' // stands between the words of a name in the trie
	maxJoint    = 5   // bytes that may separate them in text: " & ", or a line break and "// "
	chanceLimit = 8   // a name shorter than this turns up in random data by chance
	vicinity    = 32  // bytes on each side of a name that show whether it did
)

// imageFile matches formats whose metadata names the makers of cameras, editors and fonts.
const imageFile = `(?i)\.(png|jpe?g|gif|webp|avif|heic|bmp|tiff?|ico|icns|psd|[ot]tf|woff2?|eot|mp[34]|mov|webm)$`

// nameFinder finds clients' names as whole words, however those are joined.
type nameFinder struct{ root trie }

type trie struct {
	next    map[rune]*trie
	name    string // the client whose name ends here
	allowed bool   // an allowed word ends here
}

func newNameFinder(names, allow []string) *nameFinder {
	f := new(nameFinder)
	allowed := map[string]bool{"": true}
	for _, word := range allow {
		parts := wordsOf(word)
		allowed[strings.Join(parts, "")] = true
		f.root.add(parts).allowed = true
	}
	for _, name := range names {
		if parts := wordsOf(name); !allowed[strings.Join(parts, "")] {
			f.root.add(parts).name = name
		}
	}
	return f
}

func (t *trie) add(words []string) *trie {
	for _, r := range strings.Join(words, string(joint)) {
		if t.next == nil {
			t.next = map[rune]*trie{}
		}
		if t.next[r] == nil {
			t.next[r] = new(trie)
		}
		t = t.next[r]
	}
	return t
}

// find reports each name, unless it lies within an allowed word: "apple" within "AppleScript".
func (f *nameFinder) find(text string, src source) []match {
	if f.root.next == nil || src.binary && re(imageFile).MatchString(src.path) {
		return nil
	}
	var found []match
	allowedUntil := 0
	for start, r := range text {
		if classOf(r) == separator || !isWordEdge(text, start) {
			continue
		}
		longest := match{start: start, kind: kindClient}
		f.root.walk(text, start, func(t *trie, end int) {
			if t.allowed {
				allowedUntil = max(allowedUntil, end)
			} else if end > longest.end {
				longest.end, longest.what = end, t.name
			}
		})
		if longest.end > allowedUntil && !byChance(text, longest, src.binary) {
			found = append(found, longest)
		}
	}
	return found
}

// walk follows text from i, and visits each entry that ends where a word does.
func (t *trie) walk(text string, i int, visit func(t *trie, end int)) {
	for t != nil {
		r, size := utf8.DecodeRuneInString(text[i:])
		if classOf(r) == accent {
			i += size
			continue
		}
		if (t.allowed || t.name != "") && isWordEdge(text, i) {
			visit(t, i)
		}
		if rest := t.next[joint]; rest != nil {
			ahead := text[i:min(len(text), i+maxJoint)]
			gap := len(ahead) - len(strings.TrimLeftFunc(ahead, func(r rune) bool { return classOf(r) == separator }))
			rest.walk(text, i+gap, visit)
		}
		if classOf(r) == separator {
			return
		}
		t, i = t.next[fold(r)], i+size
	}
}

// byChance reports whether a short name sits amid binary data, or in a hash or base64.
func byChance(text string, m match, binary bool) bool {
	if len(m.what) >= chanceLimit {
		return false
	}
	before, after := text[max(0, m.start-vicinity):m.start], text[m.end:min(len(text), m.end+vicinity)]
	unprintable := 0
	for _, r := range before + after {
		if r == utf8.RuneError || unicode.IsControl(r) && !unicode.IsSpace(r) {
			unprintable++
		}
	}
	if binary && unprintable >= vicinity/4 {
		return true
	}
	// What people write has longer words than random letters and digits have.
	encoded := func(r rune) bool { return isNameRune(r) && r != '.' || r == '+' || r == '/' }
	token := before[len(strings.TrimRightFunc(before, encoded)):] + " " +
		after[:len(after)-len(strings.TrimLeftFunc(after, encoded))]
	return len(token) >= 24 && len(token) < 3*len(wordsOf(token))
}
