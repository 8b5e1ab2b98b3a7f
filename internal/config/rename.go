package config

import (
	"errors"
	"io/fs"
	"slices"
	"strconv"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// RenameClient files a client's settings in config.toml under its new name, and changes nothing else there.
func (h Home) RenameClient(from, to string) error {
	path := h.Path(StudioFile)
	text, err := workspace.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var names []unstable.Range
	var visit func(node *unstable.Node, keys []string) []string
	visit = func(node *unstable.Node, keys []string) []string {
		for key := node.Key(); key.Next(); {
			keys = append(slices.Clip(keys), workspace.Slug(string(key.Node().Data)))
			if slices.Equal(keys, []string{"clients", from}) {
				names = append(names, key.Node().Raw)
			}
		}
		if node.Kind == unstable.KeyValue && node.Value().Kind == unstable.InlineTable {
			for inner := node.Value().Children(); inner.Next(); {
				visit(inner.Node(), keys)
			}
		}
		return keys
	}
	var parser unstable.Parser
	var table []string
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		if node := parser.Expression(); node.Kind == unstable.KeyValue {
			visit(node, table)
		} else {
			table = visit(node, nil)
		}
	}
	if parser.Error() != nil || len(names) == 0 {
		return parser.Error()
	}
	for _, name := range slices.Backward(names) {
		text = text[:name.Offset] + strconv.Quote(to) + text[name.Offset+name.Length:]
	}
	return workspace.Replace(path, []byte(text))
}
