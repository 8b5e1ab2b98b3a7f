// Package words shapes short texts for messages, and finds a word in a list.
package words

import (
	"strconv"
	"strings"
	"unicode"
)

// Count returns "1 task" or "2 tasks", for a noun whose plural ends in s.
func Count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}

// OneLine trims text, and makes each run of spaces and line breaks in it one space.
func OneLine(text string) string { return strings.Join(strings.Fields(text), " ") }

// OneOf reports whether word is in a list that has spaces between its items.
func OneOf(word, list string) bool {
	for item := range strings.FieldsSeq(list) {
		if item == word {
			return true
		}
	}
	return false
}

// Printable replaces the characters by which text could hide part of itself
// from a person, such as a terminal's escape codes.
func Printable(text string) string {
	return strings.Map(func(r rune) rune {
		if r != '\n' && r != '\t' && (unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)) {
			return unicode.ReplacementChar
		}
		return r
	}, strings.ReplaceAll(text, "\r\n", "\n"))
}
