package setup

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// A document is a JSON settings file. An edit leaves the rest of its text as it is.
type document struct {
	path string
	// read is the text as it was found, and missing is set if there was no file.
	read    string
	missing bool
	root    hujson.Value
}

func readDocument(path string) (*document, error) {
	text, err := workspace.ReadText(path)
	d := &document{path: path, read: text, missing: errors.Is(err, fs.ErrNotExist)}
	if target, err := os.Readlink(path); d.missing && err == nil {
		return nil, fmt.Errorf("%s is a link to %s, which does not exist; mend or remove the link", path, target)
	}
	if err != nil && !d.missing {
		return nil, err
	}
	if strings.TrimSpace(text) == "" {
		d.read = "{}\n"
	}
	if broken, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(d.read), new(json.RawMessage))); ok {
		line := 1 + strings.Count(d.read[:max(broken.Offset-1, 0)], "\n")
		return nil, fmt.Errorf("%s line %d is not valid JSON: %w; correct that line", path, line, broken)
	}
	d.root, err = hujson.Parse([]byte(d.read))
	return d, err
}

func (d *document) save() error {
	if text := d.root.Pack(); string(text) != d.read {
		return workspace.Replace(d.path, text)
	}
	return nil
}

// find returns the value under a chain of keys, or nil.
func (d *document) find(keys ...string) *hujson.Value {
	value := &d.root
	for _, key := range keys {
		object, i := member(value, key)
		if i < 0 {
			return nil
		}
		value = &object.Members[i].Value
	}
	return value
}

// member finds a key in an object. Of two alike it takes the last, as Claude does.
func member(value *hujson.Value, key string) (*hujson.Object, int) {
	if value == nil {
		return nil, -1
	}
	object, ok := value.Value.(*hujson.Object)
	if ok {
		for i, m := range slices.Backward(object.Members) {
			if m.Name.Value.(hujson.Literal).String() == key {
				return object, i
			}
		}
	}
	return object, -1
}

// A setting is a value under a chain of keys, or with Listed one item of the list there.
type setting struct {
	Keys   []string `json:"keys"`
	Value  any      `json:"value"`
	Listed bool     `json:"listed,omitempty"`
}

func (s setting) String() string { return strings.Join(s.Keys, ".") }

func (s setting) equals(value hujson.Value) bool {
	var have, want any
	text, err := json.Marshal(s.Value)
	return errors.Join(err, json.Unmarshal(text, &want), json.Unmarshal(value.Pack(), &have)) == nil && reflect.DeepEqual(have, want)
}

// has reports whether the document holds the setting with that very value.
func (d *document) has(s setting) bool {
	value := d.find(s.Keys...)
	if value == nil {
		return false
	}
	if list, ok := value.Value.(*hujson.Array); ok && s.Listed {
		return slices.ContainsFunc(list.Elements, s.equals)
	}
	return !s.Listed && s.equals(*value)
}

// add makes a setting unless its place is taken. It returns what it added,
// which starts with any objects and lists that it needed on the way.
func (d *document) add(s setting) (added []setting, err error) {
	if d.has(s) || !s.Listed && d.find(s.Keys...) != nil {
		return nil, nil
	}
	parent := setting{Keys: s.Keys[:len(s.Keys)-1], Value: struct{}{}}
	if s.Listed {
		parent = setting{Keys: s.Keys, Value: []any{}}
	}
	if len(parent.Keys) > 0 {
		if added, err = d.add(parent); err != nil {
			return nil, err
		}
	}
	outer := strings.Repeat(d.indent(), len(parent.Keys))
	inner := outer + d.indent()
	text, err := json.MarshalIndent(s.Value, inner, d.indent())
	if err != nil {
		return nil, err
	}
	value, err := hujson.Parse(text)
	if err != nil {
		return nil, err
	}
	place := d.find(parent.Keys...).Value
	if list, ok := place.(*hujson.Array); ok && s.Listed {
		if len(list.Elements) == 0 {
			list.AfterExtra = newLine(outer)
		}
		value.BeforeExtra = newLine(inner)
		list.Elements = append(list.Elements, value)
		return append(added, s), nil
	}
	if object, ok := place.(*hujson.Object); ok && !s.Listed {
		if len(object.Members) == 0 {
			object.AfterExtra = newLine(outer)
		}
		value.BeforeExtra = hujson.Extra(" ")
		name := hujson.Value{BeforeExtra: newLine(inner), Value: hujson.String(s.Keys[len(s.Keys)-1])}
		object.Members = append(object.Members, hujson.ObjectMember{Name: name, Value: value})
		return append(added, s), nil
	}
	shape, _ := json.Marshal(parent.Value)
	return nil, fmt.Errorf("%s should have the form %s; correct it", strings.TrimSuffix(d.path+": "+parent.String(), ": "), shape)
}

// indent returns the file's own step of indentation.
func (d *document) indent() string {
	if object, ok := d.root.Value.(*hujson.Object); ok && len(object.Members) > 0 {
		before := object.Members[0].Name.BeforeExtra
		if i := bytes.LastIndexByte(before, '\n'); i >= 0 {
			return string(before[i+1:])
		}
	}
	return "  "
}

func newLine(indent string) hujson.Extra { return hujson.Extra("\n" + indent) }

// remove takes out a setting, if it still has that value.
func (d *document) remove(s setting) {
	switch {
	case !d.has(s):
	case s.Listed:
		list := d.find(s.Keys...).Value.(*hujson.Array)
		if list.Elements = slices.DeleteFunc(list.Elements, s.equals); len(list.Elements) == 0 {
			list.AfterExtra = nil
		}
		d.root.Standardize() // space after what is now the last item would come out as a comma
	default:
		d.unset(s.Keys...)
	}
}

// unset takes out a key, whatever its value.
func (d *document) unset(keys ...string) {
	object, i := member(d.find(keys[:len(keys)-1]...), keys[len(keys)-1])
	if i < 0 {
		return
	}
	if object.Members = slices.Delete(object.Members, i, i+1); len(object.Members) == 0 {
		object.AfterExtra = nil
	}
	d.root.Standardize()
}
