package proc

import (
	"cmp"
	"strings"
)

// Tail keeps the end of a process's output.
type Tail struct {
	// Most is how many bytes it keeps. The default is about as much as an answer quotes.
	Most int
	kept []byte
}

func (t *Tail) Write(b []byte) (int, error) {
	most := cmp.Or(t.Most, 4000)
	t.kept = append(t.kept, b[max(0, len(b)-most):]...)
	t.kept = t.kept[max(0, len(t.kept)-most):]
	return len(b), nil
}

// String returns what is kept, as valid and trimmed text.
func (t *Tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "")) }
