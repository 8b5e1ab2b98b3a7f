package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type runeClass int

const (
	separator runeClass = iota
	lower
	upper
	digit
	caseless
	accent // a combining mark, which belongs to the letter before it
)

func classOf(r rune) runeClass {
	switch {
	case unicode.IsLower(r):
		return lower
	case unicode.IsUpper(r):
		return upper
	case unicode.IsDigit(r):
		return digit
	case r < utf8.RuneSelf:
		return separator
	case unicode.IsLetter(r):
		return caseless
	case unicode.IsMark(r):
		return accent
	}
	return separator
}

// isNameRune reports whether r may be part of a plain file or variable name.
func isNameRune(r rune) bool {
	return r < utf8.RuneSelf && classOf(r) != separator || r == '_' || r == '.' || r == '-'
}

// fold takes away a letter's case and accents.
func fold(r rune) rune {
	if r >= utf8.RuneSelf {
		if parts := norm.NFD.PropertiesString(string(r)).Decomposition(); parts != nil {
			r, _ = utf8.DecodeRune(parts)
		}
	}
	return unicode.ToLower(r)
}

// isWordEdge reports whether a word starts or ends at i. Identifiers are made
// of words: parseHTTPBody2 has four.
func isWordEdge(text string, i int) bool {
	before, _ := utf8.DecodeLastRuneInString(text[:i])
	after, size := utf8.DecodeRuneInString(text[i:])
	switch left, right := classOf(before), classOf(after); {
	case right == accent:
		return false
	case endsInEscape(text[:i]):
		return true
	case left == upper && right == upper:
		next, _ := utf8.DecodeRuneInString(text[i+size:])
		return classOf(next) == lower
	case left == upper || left == accent:
		return right != lower
	default:
		return left != right
	}
}

// endsInEscape reports whether text ends in white space as a string literal spells it.
func endsInEscape(text string) bool {
	n := len(text)
	return n >= 2 && text[n-2] == '\\' && strings.IndexByte("nrt", text[n-1]) >= 0
}

// wordsOf splits text into folded words.
func wordsOf(text string) []string {
	var all []string
	for i, r := range text {
		if class := classOf(r); class == separator || class == accent {
			continue
		}
		if all == nil || isWordEdge(text, i) {
			all = append(all, "")
		}
		all[len(all)-1] += string(fold(r))
	}
	return all
}
