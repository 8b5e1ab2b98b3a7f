package scan

import (
	"iter"
	"regexp"
	"slices"
	"strings"
	"sync"
)

var compiledPatterns sync.Map

// re compiles a built-in pattern on first use.
func re(pattern string) *regexp.Regexp {
	compiled, ok := compiledPatterns.Load(pattern)
	if !ok {
		compiled, _ = compiledPatterns.LoadOrStore(pattern, regexp.MustCompile(pattern))
	}
	return compiled.(*regexp.Regexp)
}

func matchesAny(patterns []string, text string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool { return re(p).MatchString(text) })
}

func containsAny(text string, words []string) bool {
	return slices.ContainsFunc(words, func(w string) bool { return strings.Contains(text, w) })
}

// occurrences yields the start and end of each place where text holds a word, which must not be empty.
func occurrences(text, word string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for end := 0; ; {
			i := strings.Index(text[end:], word)
			if end += i + len(word); i < 0 || !yield(end-len(word), end) {
				return
			}
		}
	}
}
