package e2e

import (
	"testing"
	"time"
)

// comesTrue asks until the answer is yes, or its patience ends.
// It asks ever less often, since asking takes the cores from what it waits for.
func comesTrue(patience time.Duration, holds func() bool) bool {
	for start := time.Now(); !holds(); time.Sleep(20*time.Millisecond + min(time.Since(start)/8, 200*time.Millisecond)) {
		if time.Since(start) > patience {
			return false
		}
	}
	return true
}

func waitUntil(t *testing.T, what string, holds func() bool) {
	t.Helper()
	if !comesTrue(30*time.Second, holds) {
		t.Fatalf("gave up waiting for this: %s", what)
	}
}
