package rig

import "github.com/tidwall/gjson"

// A Result is a JSON answer or a refusal. Its fields go by gjson paths, such as
// "task.id", "tasks.0.state", "tasks.#" (a length) and "tasks.#.id" (a column).
// Reading a field that is absent fails the test.
type Result struct {
	Text    string // the JSON, or the words of the refusal
	Refused bool

	t T
}

// Has reports whether a field is present.
func (r Result) Has(path string) bool { return !r.Refused && gjson.Get(r.Text, path).Exists() }

// Str returns a field as text.
func (r Result) Str(path string) string {
	r.t.Helper()
	return r.field(path).String()
}

// Int returns a number.
func (r Result) Int(path string) int {
	r.t.Helper()
	return int(r.field(path).Int())
}

// Strs returns the items of a list as text.
func (r Result) Strs(path string) []string {
	r.t.Helper()
	var items []string
	for _, item := range r.field(path).Array() {
		items = append(items, item.String())
	}
	return items
}

// Want fails the test unless a field, as text, is want. Calls can be chained.
func (r Result) Want(path, want string) Result {
	r.t.Helper()
	if got := r.Str(path); got != want {
		r.t.Fatalf("%s is %q, want %q, in %s", path, got, want, r.Text)
	}
	return r
}

func (r Result) field(path string) gjson.Result {
	r.t.Helper()
	if !r.Has(path) {
		r.t.Fatalf("no field %s in %s", path, r.Text)
	}
	return gjson.Get(r.Text, path)
}
