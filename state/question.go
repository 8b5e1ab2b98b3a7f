package state

import "strings"

// The words that begin the reason of a blocked or failed task.
const (
	// Asks comes before a worker's question.
	Asks = "it asks: "
	// IsBlocked comes before a reason that anybody else gave.
	IsBlocked = "it is blocked: "
	// HasFailed comes before the reason why a worker gave up.
	HasFailed = "it failed: "
)

// AwaitsAnswer reports whether somebody blocked the task in words that a reply
// can settle. One that is blocked for want of a signature stays so until it has that.
func (t Task) AwaitsAnswer() bool {
	return t.State == Blocked && (strings.HasPrefix(t.Waits, Asks) || strings.HasPrefix(t.Waits, IsBlocked))
}
