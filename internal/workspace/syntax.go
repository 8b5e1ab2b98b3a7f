package workspace

import (
	"fmt"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/token"
	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// CheckYAML refuses what would cost the YAML library too much: its memory grows
// with the square of the size or the depth, and exponentially with aliases.
func CheckYAML(text string) error {
	if len(text) > limit.YAML {
		return fmt.Errorf("its YAML is over the limit of %d KiB; shorten it", limit.YAML>>10)
	}
	var brackets, dashes, aliases int
	for _, t := range lexer.Tokenize(text) {
		switch t.Type {
		case token.SequenceStartType, token.MappingStartType:
			brackets++
		case token.SequenceEndType, token.MappingEndType:
			brackets--
		case token.SequenceEntryType, token.MappingKeyType:
			if t.Prev == nil || t.Prev.Position.Line != t.Position.Line {
				dashes = 0
			}
			dashes++
		case token.AliasType:
			aliases++
		default:
		}
		if max(brackets, dashes) > limit.Nesting {
			return fmt.Errorf("its YAML nests past the limit of %d levels; flatten it", limit.Nesting)
		}
	}
	if aliases > limit.Aliases {
		return fmt.Errorf("its YAML has %d aliases and the limit is %d; write some out", aliases, limit.Aliases)
	}
	return nil
}

// DecodeYAML decodes text that [CheckYAML] accepts.
func DecodeYAML(text string, into any) error {
	if err := CheckYAML(text); err != nil {
		return err
	}
	return yaml.Unmarshal([]byte(text), into)
}

// CheckTOML refuses too many keys, since the TOML decoder compares each with all before it. Errors of syntax are left to the decoder.
func CheckTOML(text string) error {
	var parser unstable.Parser
	keys := 0
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		keys += keysIn(parser.Expression())
	}
	if keys > limit.Keys {
		return fmt.Errorf("it has %d keys and the limit is %d; remove some", keys, limit.Keys)
	}
	return nil
}

func keysIn(node *unstable.Node) (keys int) {
	if node.Kind == unstable.Key {
		return 1
	}
	for children := node.Children(); children.Next(); {
		keys += keysIn(children.Node())
	}
	return keys
}
