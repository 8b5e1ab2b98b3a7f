package tools

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/google/jsonschema-go/jsonschema"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// SchemaOf infers a schema that suits every client: some mishandle the
// ["null", "array"] that a slice or pointer would get.
func SchemaOf(t reflect.Type) *jsonschema.Schema {
	schema, err := jsonschema.ForType(t, nil)
	if err != nil {
		panic(fmt.Sprintf("tools: %s has no schema: %v", t, err))
	}
	var simplify func(*jsonschema.Schema)
	simplify = func(s *jsonschema.Schema) {
		if len(s.Types) > 0 {
			s.Type, s.Types = s.Types[len(s.Types)-1], nil
		}
		s.AdditionalProperties = nil // conform refuses them; saying so would cost bytes
		for _, property := range s.Properties {
			simplify(property)
		}
		if s.Items != nil {
			simplify(s.Items)
		}
	}
	simplify(schema)
	return schema
}

// Conform checks arguments against a schema, with errors that say what to send
// instead. It reads null as absent, and a number as text where text is wanted.
func Conform(schema *jsonschema.Schema, arguments []byte) ([]byte, error) {
	var value any
	if len(arguments) > 0 {
		decoder := json.NewDecoder(bytes.NewReader(arguments))
		decoder.UseNumber()
		if err := decoder.Decode(&value); err != nil {
			return nil, fmt.Errorf("the arguments are not JSON: %w", err)
		}
	}
	if value == nil {
		value = map[string]any{}
	}
	value, err := conformValue(schema, "", value)
	if err != nil {
		return nil, err
	}
	return json.Marshal(value)
}

func conformValue(schema *jsonschema.Schema, path string, value any) (_ any, err error) {
	suits := false
	switch v := value.(type) {
	case map[string]any:
		if suits = schema.Type == "object"; suits && (path == "" || schema.Properties != nil) { // a map's tool checks it
			err = conformObject(schema, path, v)
		}
	case []any:
		suits = schema.Type == "array"
		for i := 0; suits && err == nil && i < len(v); i++ {
			v[i], err = conformValue(schema.Items, fmt.Sprintf("%s[%d]", path, i), v[i])
		}
	case json.Number:
		if schema.Type == "string" {
			return v.String(), nil
		}
		_, fraction := v.Int64()
		suits = schema.Type == "number" || schema.Type == "integer" && fraction == nil
	case string:
		suits = schema.Type == "string"
	case bool:
		suits = schema.Type == "boolean"
	}
	if !suits {
		got, _ := json.Marshal(value)
		err = fmt.Errorf("%s must be a JSON %s, and %.60s is not; correct it", strings.TrimSpace("the argument "+path), schema.Type, got)
	}
	return value, err
}

func conformObject(schema *jsonschema.Schema, path string, object map[string]any) (err error) {
	if path != "" {
		path += "."
	}
	maps.DeleteFunc(object, func(_ string, value any) bool { return value == nil })
	for _, name := range slices.Sorted(maps.Keys(object)) {
		property, ok := schema.Properties[name]
		if !ok {
			return fmt.Errorf("there is no argument %.80q; use: %s", path+name, words.Join(schema.PropertyOrder))
		}
		if object[name], err = conformValue(property, path+name, object[name]); err != nil {
			return err
		}
	}
	for _, name := range schema.Required {
		if _, ok := object[name]; !ok {
			return fmt.Errorf("the argument %s is missing; add it", path+name)
		}
	}
	return nil
}
