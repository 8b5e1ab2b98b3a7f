package proc

import "strings"

// Tail keeps the end of a process's output.
type Tail struct {
	// Most is how many bytes it keeps.
	Most int
	kept []byte
}

func (t *Tail) Write(b []byte) (int, error) {
	t.kept = append(t.kept, b[max(0, len(b)-t.Most):]...)
	t.kept = t.kept[max(0, len(t.kept)-t.Most):]
	return len(b), nil
}

// String returns what is kept, as valid and trimmed text.
func (t *Tail) String() string { return strings.TrimSpace(strings.ToValidUTF8(string(t.kept), "")) }
