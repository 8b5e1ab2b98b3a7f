package prompts

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"

	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

const fence = "---"

// split parts a file into its front matter, if any, and its body. The front
// matter is padded with blank lines so that its line numbers are the file's.
func (f file) split() (front, body string, err error) {
	opened, offset, start := 0, 0, 0
	number := 0
	for line := range strings.Lines(f.text) {
		number++
		next := offset + len(line)
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == fence && opened == 0:
			opened, start = number, next
		case trimmed == fence:
			return strings.Repeat("\n", opened) + f.text[start:offset], strings.TrimSpace(f.text[next:]), nil
		case trimmed != "" && opened == 0:
			return "", strings.TrimSpace(f.text), nil
		}
		offset = next
	}
	return "", "", f.errorAt(opened, errors.New("the front matter never ends; close it with a line of ---"))
}

// eachSetting calls set with each key of the front matter, in lower case, and
// its value. An error gains the file and the line.
func (f file) eachSetting(front string, set func(key string, value ast.Node) error) error {
	if err := workspace.CheckYAML(front); err != nil {
		return f.errorAt(1, err)
	}
	tree, err := parser.ParseBytes([]byte(front), 0)
	if syntax, ok := errors.AsType[yaml.Error](err); ok {
		return f.errorAt(syntax.GetToken().Position.Line,
			fmt.Errorf("%s; write one `key: value` a line, with quotes around a value that holds a colon", syntax.GetMessage()))
	}
	if err != nil {
		return f.errorAt(1, err)
	}
	if len(tree.Docs) == 0 || tree.Docs[0].Body == nil {
		return nil
	}
	root := tree.Docs[0].Body
	mapping, ok := root.(*ast.MappingNode)
	if !ok {
		return f.errorAt(root.GetToken().Position.Line, errors.New("the front matter is not settings; write one `key: value` a line"))
	}
	seen := map[string]bool{}
	for _, entry := range mapping.Values {
		token := entry.Key.GetToken()
		key := strings.ToLower(token.Value)
		if seen[key] {
			return f.errorAt(token.Position.Line, fmt.Errorf("%s is set twice; keep one", key))
		}
		seen[key] = true
		if err := set(key, entry.Value); err != nil {
			return f.errorAt(token.Position.Line, err)
		}
	}
	return nil
}

func (f file) errorAt(line int, err error) error {
	return fmt.Errorf("%s:%d: %w", f.path, line, err)
}

// setText stores one line of text. An empty value leaves the field as it is.
func setText(field *string, key string, value ast.Node) error {
	var text string
	if err := yaml.NodeToValue(value, &text); err != nil {
		return fmt.Errorf("%s takes one piece of text; put it on one line, in quotes", key)
	}
	*field = cmp.Or(words.OneLine(text), *field)
	return nil
}

// setList stores names given as a YAML list or with commas between them.
// An empty value leaves the field as it is; [] empties it.
func setList(field *[]string, key string, value ast.Node) error {
	if value.Type() == ast.NullType {
		return nil
	}
	var items []string
	var err error
	if value.Type() == ast.SequenceType {
		err = yaml.NodeToValue(value, &items)
	} else {
		var text string
		err = yaml.NodeToValue(value, &text)
		items = strings.FieldsFunc(text, func(r rune) bool { return r == ',' || r == ';' })
	}
	if err != nil {
		return fmt.Errorf("%s takes names; list them with commas between", key)
	}
	*field = nil
	for _, item := range items {
		if item = strings.TrimSpace(item); item != "" {
			*field = append(*field, item)
		}
	}
	return nil
}
