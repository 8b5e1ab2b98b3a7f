package e2e

import (
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestSlackPostsOneDigestADayToEachChannel(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	for _, project := range []string{"acme/blog", "globex/tea"} {
		client, name, _ := strings.Cut(project, "/")
		s.Call("onboard_client", args{"client": client, "project": name})
	}
	tea := s.slack.PrivateChannel("tea")
	s.saveFor("acme", "SLACK_CHANNEL="+s.channel.ID, "SLACK_DIGEST=off")
	s.saveFor("globex", "SLACK_CHANNEL=tea", "SLACK_DIGEST=off")
	s.block("acme/shop", "Cart", "No prices")
	s.block("acme/blog", "Feed", "No posts")
	s.block("globex", "Kettle", "No water")
	dayPasses := func() {
		if _, err := s.database(t).Exec("UPDATE events SET created_at = created_at - 25*3600*1000"); err != nil {
			t.Fatal(err)
		}
	}
	dayPasses()
	s.flush(t)
	wantMessages(t, s.channel, "Digest", 0)

	s.slack.Faults.Fail("Digest", fault.LostAnswer, 2)
	s.saveFor("acme", "SLACK_CHANNEL="+s.channel.ID, "SLACK_DIGEST=00:00")
	s.saveFor("acme/blog", "SLACK_CHANNEL=#Shop", "SLACK_DIGEST=00:00")
	s.saveFor("globex", "SLACK_CHANNEL=tea", "SLACK_DIGEST=0:00")
	s.Serve()
	s.Stdio(rig.Client{})
	wantText(t, s.channel.Await("Digest").Text, "acme/blog: 1 blocked", "T2 Feed", "acme/shop: 1 blocked", "T1 Cart")
	wantText(t, tea.Await("Digest").Text, "globex/tea: 1 blocked", "T3 Kettle")

	// A project that comes to the channel after the day's digest waits for the next.
	s.Call("onboard_client", args{"client": "acme", "project": "app"})
	s.saveFor("acme/app", "SLACK_CHANNEL=shop", "SLACK_DIGEST=off")
	s.block("acme/app", "Pay", "No bank")
	dayPasses()
	s.saveFor("acme/app", "SLACK_CHANNEL=shop", "SLACK_DIGEST=00:00")
	time.Sleep(100 * time.Millisecond) // the next poll is due
	s.block("globex", "Cups", "No clay")
	s.flush(t)
	wantMessages(t, s.channel, "Digest", 1)
	wantMessages(t, tea, "Digest", 1)
	wantMessages(t, s.channel, "globex", 0)
	wantMessages(t, tea, "acme", 0)
}

func TestSlackChannelHearsOfItsClientAlone(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.Call("onboard_client", args{"client": "globex"})
	s.block("globex", "Kettle", "No water")
	wantMessages(t, s.channel, "", 0) // the global channel no longer has one project to serve

	s.saveFor("acme", "SLACK_CHANNEL="+s.channel.ID)
	s.saveFor("globex", "SLACK_CHANNEL=#SHOP")
	s.block("acme", "Cart", "No prices")
	s.block("globex", "Cups", "No clay")
	wantMessages(t, s.channel, "", 0) // both name it, and neither has it yet
	status := s.Call("status", args{"project": "acme"}).Text
	if !strings.Contains(status, "another client's") || strings.Contains(status, "globex") {
		t.Errorf("the status does not tell of the clash, or names the other client: %s", status)
	}

	tea := s.slack.Channel("tea")
	s.saveFor("globex", "SLACK_CHANNEL=tea")
	s.MustGaffer("outbox", "--retry")
	wantThread(t, s.channel, "Cart", "Blocked")
	wantThread(t, tea, "Cups", "Blocked")

	for _, mistake := range [][2]string{{"tea", s.channel.ID}, {s.channel.ID, "shared"}, {"", "shop"}} {
		s.saveFor("acme", "SLACK_CHANNEL="+mistake[0])
		s.saveFor("globex", "SLACK_CHANNEL="+mistake[1])
		s.block("acme", "Pay", "No bank")
		s.block("globex", "Pots", "No kiln")
		wantMessages(t, s.channel, "globex", 0)
		wantMessages(t, tea, "acme", 0)
	}
	wantExit(t, s.Gaffer("doctor"), 1, "FAIL  globex/globex slack", "another client's")

	studio := s.slack.Channel("studio")
	s = s.with("SLACK_CHANNEL=" + studio.ID)
	s.saveFor("acme", "SLACK_CHANNEL=shared")
	s.saveFor("globex", "SLACK_CHANNEL=shared")
	s.block("acme", "Ship", "No courier")
	s.block("globex", "Leaves", "No rain")
	wantThread(t, studio, "Ship", "Blocked")
	wantThread(t, studio, "Leaves", "Blocked")
}

func TestSlackChannelOfTheOnlyProjectCanBeSharedButNotTakenOver(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.block("acme", "Cart", "No prices")
	s.Call("onboard_client", args{"client": "globex"})
	wantExit(t, connectWith(t, s.World, "", "slack", "--client", "globex", "--channel", "shop"), 1, "another client's")
	s.saveFor("globex", "SLACK_CHANNEL=shop")
	s.block("globex", "Kettle", "No water")
	wantMessages(t, s.channel, "globex", 0)

	wantExit(t, connectWith(t, s.World, "", "slack", "--client", "globex", "--channel", "shared"), 0)
	s.flush(t)
	wantThread(t, s.channel, "Kettle", "Blocked")

	wantExit(t, connectWith(t, s.World, "", "slack", "--client", "acme", "--channel", "shop"), 0)
	s.block("globex", "Cups", "No clay")
	s.block("acme", "Pay", "No bank")
	s.block("globex", "Pots", "No kiln")
	wantThread(t, s.channel, "Pay", "Blocked")
	wantMessages(t, s.channel, "Cups", 0)
	wantMessages(t, s.channel, "Pots", 0)
}
