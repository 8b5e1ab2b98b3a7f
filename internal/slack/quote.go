package slack

import (
	"context"
	"os"
	"regexp"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// withoutHome writes the user's home folder as ~.
func withoutHome(text string) string {
	home, _ := os.UserHomeDir()
	if home = strings.TrimRight(home, "/"); home == "" {
		return text
	}
	return regexp.MustCompile(`(^|[^\w./-])`+regexp.QuoteMeta(home)+`([^\w.-]|$)`).ReplaceAllString(text, "$1~$2")
}

// mayLeave reports whether other people's text passes the confidentiality scan.
func (t *turn) mayLeave(ctx context.Context, text string) bool {
	return text == "" || t.policy.Screen(ctx, gate.Outgoing{Name: "a Slack message", Text: text}) == nil
}

// quote returns other people's text as a message's body. It is cut only once it has been scanned whole.
func (t *turn) quote(ctx context.Context, text string) string {
	if text = withoutHome(strings.TrimSpace(gate.Printable(text))); !t.mayLeave(ctx, text) {
		return "(The text did not pass the confidentiality scan, and is withheld.)"
	}
	return limit.Clip(text, mostBody)
}
