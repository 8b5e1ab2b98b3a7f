package slack

import (
	"context"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/report"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// mayLeave reports whether other people's text passes the confidentiality scan.
func (t *turn) mayLeave(ctx context.Context, text string) bool {
	return text == "" || t.policy.Screen(ctx, gate.Outgoing{Name: "a Slack message", Text: text}) == nil
}

// quote returns other people's text as a message's body. It is cut only once it has been scanned whole.
func (t *turn) quote(ctx context.Context, text string) string {
	if text = report.WithoutHome(strings.TrimSpace(words.Printable(text))); !t.mayLeave(ctx, text) {
		return "(The text did not pass the confidentiality scan, and is withheld.)"
	}
	return limit.Clip(text, mostBody)
}
