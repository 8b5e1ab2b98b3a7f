package config

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// KnownFailures is the [known_failures] table: for each check, by its label, the tests that may fail.
type KnownFailures map[string][]string

func (p Project) validateKnown() error {
	for _, label := range slices.Sorted(maps.Keys(p.KnownFailures)) {
		named := slices.DeleteFunc(p.AllChecks(), func(c Check) bool { return c.Label() != label })
		if len(named) != 1 {
			return fmt.Errorf("[known_failures] lists tests for %q, which is the name of %d checks; name exactly one so, or remove that line", label, len(named))
		}
	}
	return nil
}

// WithKnownFailures returns the text of a gaffer.toml with another
// [known_failures] table. The rest keeps its layout and comments, unless the old table was written inline.
func WithKnownFailures(text string, known KnownFailures) (string, error) {
	want, err := ParseProject(text)
	if err != nil {
		return "", err
	}
	text = strings.TrimRight(withoutTable(text, "known_failures"), "\n") + "\n"
	if want.KnownFailures = nil; len(known) > 0 {
		want.KnownFailures = known
		var table strings.Builder
		if err := toml.NewEncoder(&table).SetArraysMultiline(true).Encode(map[string]KnownFailures{"known_failures": known}); err != nil {
			return "", err
		}
		text += "\n" + table.String()
	}
	if got, err := ParseProject(text); err != nil || !reflect.DeepEqual(got, want) {
		return want.Render()
	}
	return text, nil
}

// withoutTable cuts a table's heading and its values out of a valid document.
func withoutTable(text, name string) string {
	from, parser := -1, unstable.Parser{KeepComments: true}
	next := -1 // where the comments start that lead up to the next heading
	for parser.Reset([]byte(text)); parser.NextExpression(); {
		node := parser.Expression()
		if node.Kind == unstable.KeyValue {
			next = -1
			continue
		}
		if node.Kind != unstable.Comment {
			key := node.Key()
			key.Next()
			node = key.Node()
		}
		line := strings.LastIndexByte(text[:node.Raw.Offset], '\n') + 1
		if next < 0 {
			next = line
		}
		switch {
		case node.Kind == unstable.Comment:
		case from >= 0:
			return text[:from] + text[next:]
		case string(node.Data) == name:
			from, next = line, -1
		}
	}
	if from < 0 {
		return text
	}
	return text[:from]
}
