package shell

import (
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// Option is one option of a program, named with its dashes.
type Option struct {
	Name  string
	Value Word
}

// Syntax says which of a program's options take a value.
type Syntax struct {
	// Valued holds the letters whose value is the rest of the word, or the next word.
	Valued string
	// Attached holds the letters whose value, if any, is the rest of the word.
	Attached string
	// Long holds the long options that take a value, with spaces between them.
	Long string
}

// Split reads options as getopt does, up to the first operand. A dynamic word
// is an operand unless it is an option's one value.
func (s Syntax) Split(args []Word) (options []Option, operands []Word) {
	for len(args) > 0 && !args[0].Dynamic && len(args[0].Text) > 1 && args[0].Text[0] == '-' {
		text := args[0].Text
		if args = args[1:]; text == "--" {
			break
		}
		read, wantsValue := s.read(text)
		if wantsValue && len(args) > 0 && !args[0].splits {
			read[len(read)-1].Value, args = args[0], args[1:]
		}
		options = append(options, read...)
	}
	return options, args
}

// read returns the options in one word, and whether the next word belongs to the last.
func (s Syntax) read(text string) (options []Option, wantsValue bool) {
	if strings.HasPrefix(text, "--") {
		name, value, attached := strings.Cut(text, "=")
		return []Option{{name, Word{Text: value}}}, !attached && words.OneOf(name[2:], s.Long)
	}
	for i := 1; i < len(text); i++ {
		letter, rest := text[i:i+1], text[i+1:]
		if valued := strings.Contains(s.Valued, letter); valued || strings.Contains(s.Attached, letter) {
			return append(options, Option{"-" + letter, Word{Text: rest}}), valued && rest == ""
		}
		options = append(options, Option{Name: "-" + letter})
	}
	return options, false
}

// Find returns the value of the first option that has one of the names.
func Find(options []Option, names ...string) (value Word, found bool) {
	for _, option := range options {
		if slices.Contains(names, option.Name) {
			return option.Value, true
		}
	}
	return Word{}, false
}
