package e2e

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// TestLiveSlack posts a short thread to a real channel.
func TestLiveSlack(t *testing.T) {
	t.Parallel()
	token, channel := os.Getenv("GAFFER_LIVE_SLACK_BOT_TOKEN"), os.Getenv("GAFFER_LIVE_SLACK_CHANNEL")
	if token == "" || channel == "" {
		t.Skip("set GAFFER_LIVE_SLACK_BOT_TOKEN and GAFFER_LIVE_SLACK_CHANNEL to post to a real workspace")
	}
	w := rig.New(t)
	s := slackShop{shop: shop{World: w, Door: w.CLI(), repo: w.Repo("shop")}}
	s.workspace = w.Folder(w.Onboard(s.Door, "acme/shop", s.repo, "true").Str("workspace"))
	wantExit(t, connectWith(t, w, token+"\n"+os.Getenv("GAFFER_LIVE_SLACK_APP_TOKEN"),
		"slack", "--channel", channel, "--approvers", os.Getenv("GAFFER_LIVE_SLACK_APPROVERS")), 0, "acme/shop is connected")
	task := s.claim(args{"title": "A smoke test, in which <!here> and https://example.com are plain text"})
	s.finish(task, "smoke", "")
	s.MustGaffer("merge", task.id)
	s.flush(t)
	wantText(t, w.Gaffer("doctor").Stdout, "ok    acme/shop slack")
	if os.Getenv("GAFFER_LIVE_SLACK_APPROVERS") == "" {
		return
	}

	s.Serve()
	s.Call("write_document", args{"kind": "brief", "body": "Press Approve to finish the smoke test."})
	for start := time.Now(); !strings.Contains(s.MustGaffer("status", "--since", "1h"), "person (slack "); time.Sleep(time.Second) {
		if time.Since(start) > 3*time.Minute {
			t.Fatal("nobody pressed Approve within three minutes")
		}
	}
}
