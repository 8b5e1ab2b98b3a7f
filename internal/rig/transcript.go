package rig

import (
	"strings"
	"sync"
)

// A transcript collects a running program's output and may be read meanwhile.
type transcript struct {
	// onLine, if set, gets each whole line as it arrives.
	onLine func(line string)

	mu      sync.Mutex
	text    strings.Builder
	handled int // how many bytes onLine has had
}

func (t *transcript) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.text.Write(p)
	for t.onLine != nil {
		line, _, whole := strings.Cut(t.text.String()[t.handled:], "\n")
		if !whole {
			break
		}
		t.handled += len(line) + 1
		t.onLine(line)
	}
	return len(p), nil
}

func (t *transcript) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.text.String()
}
