package shell

import (
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Line returns a command for a person to paste into their shell.
func Line(words ...string) string {
	quoted := make([]string, len(words))
	for i, word := range words {
		quoted[i], _ = syntax.Quote(word, syntax.LangBash) // it refuses only a NUL, which no argument can hold
	}
	return strings.Join(quoted, " ")
}
