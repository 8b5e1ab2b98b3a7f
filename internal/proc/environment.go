package proc

import (
	"maps"
	"path"
	"slices"
	"strings"
)

// Pick returns the variables whose names match any of the patterns, which have
// spaces between them and may hold a *. The last of a name decides, and an empty one unsets.
func Pick(environ []string, patterns string) map[string]string {
	env := map[string]string{}
	for _, variable := range environ {
		name, value, _ := strings.Cut(variable, "=")
		for pattern := range strings.FieldsSeq(patterns) {
			if matches, _ := path.Match(pattern, name); matches {
				env[name] = value
			}
		}
	}
	maps.DeleteFunc(env, func(_, value string) bool { return value == "" })
	return env
}

// Lookup returns the value of the last variable with that name.
func Lookup(environ []string, name string) string {
	for _, variable := range slices.Backward(environ) {
		if value, ok := strings.CutPrefix(variable, name+"="); ok {
			return value
		}
	}
	return ""
}
