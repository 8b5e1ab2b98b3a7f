package state

import "strings"

// AwaitsAnswer reports whether somebody blocked the task in words that a reply
// can settle. One that is blocked for want of a signature stays so until it has that.
func (t Task) AwaitsAnswer() bool {
	return t.State == Blocked && (strings.HasPrefix(t.Waits, "it asks: ") || strings.HasPrefix(t.Waits, "it is blocked: "))
}
