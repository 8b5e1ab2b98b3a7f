package detect

import (
	"regexp"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// scriptToken matches a comment, a string, a word, a spread or any other character of JavaScript.
var scriptToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`//.*|/\*(?s:.*?)\*/|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|` + "`[^`]*`" + `|[\w$]+|\.\.\.|\S`)
})

// computesAliases reports whether a configuration's code has aliases that only running it would show.
func computesAliases(code string) bool {
	var tokens []string
	for _, token := range scriptToken().FindAllString(code, -1) {
		if !strings.HasPrefix(token, "//") && !strings.HasPrefix(token, "/*") {
			tokens = append(tokens, token)
		}
	}
	for i := 0; i < len(tokens); i++ {
		if words.OneOf(strings.Trim(tokens[i], `"'`), "alias moduleNameMapper") {
			length := plainTable(tokens[i+1:])
			if length == 0 {
				return true
			}
			i += length
		}
	}
	return false
}

// plainTable returns how many of the tokens are a colon and a table of names and paths that are written out, or 0.
func plainTable(tokens []string) int {
	// These say no more than that a path starts at the configuration's own folder.
	const plain = ", : . path resolve join __dirname import meta url dirname fileURLToPath new URL pathname process cwd require false"
	if len(tokens) < 2 || tokens[0] != ":" || !words.OneOf(tokens[1], "{ [") {
		return 0
	}
	depth := 0
	for i := 1; i+1 < len(tokens); i++ {
		switch token := tokens[i]; {
		case words.OneOf(token, "{ [ ("):
			depth++
		case words.OneOf(token, "} ] )"):
			if depth--; depth == 0 {
				return i + 1
			}
		case token[0] == '`':
			return 0
		case token[0] != '"' && token[0] != '\'' && tokens[i+1] != ":" && !words.OneOf(token, plain):
			return 0
		}
	}
	return 0
}
