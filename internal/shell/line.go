package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Line returns a command for a person to paste into their shell.
func Line(words ...string) string {
	line, _ := quote(syntax.LangBash, words) // it refuses only a NUL, which no argument can hold
	return line
}

// Script returns a command that any sh can run. It refuses a word that POSIX has no way to quote.
func Script(words ...string) (string, error) { return quote(syntax.LangPOSIX, words) }

func quote(language syntax.LangVariant, words []string) (_ string, err error) {
	quoted := make([]string, len(words))
	for i := 0; err == nil && i < len(words); i++ {
		quoted[i], err = syntax.Quote(words[i], language)
	}
	return strings.Join(quoted, " "), err
}
