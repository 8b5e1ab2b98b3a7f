package e2e

import (
	"database/sql"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// slackShop is a shop whose updates go to a channel. No gaffer runs in the
// background until a test starts one: each call sends what it causes.
type slackShop struct {
	shop
	slack   *slack.Server
	channel *slack.Channel
}

func openSlackShop(t *testing.T) slackShop {
	t.Helper()
	w := rig.New(t)
	w.Folder(w.GafferHome).Write("config.toml", "poll = '50ms'\n")
	s := slackShop{shop: shop{repo: w.Repo("shop")}, slack: slack.New(t, nil)}
	s.workspace = w.Folder(w.Onboard(w.CLI(), "acme/shop", s.repo, "test ! -e broken").Str("workspace"))
	s.channel, s.World = s.slack.Channel("shop"), w
	return s.with(s.slack.Env(s.channel)...)
}

func (s slackShop) with(settings ...string) slackShop {
	s.World = s.With(settings...)
	s.Door = s.CLI()
	return s
}

// flush sends all that waits, whatever its back-off.
func (s slackShop) flush(t *testing.T) {
	t.Helper()
	if !comesTrue(30*time.Second, func() bool { return strings.Contains(s.MustGaffer("outbox"), "Nothing is waiting") }) {
		t.Fatal(s.MustGaffer("outbox"))
	}
}

// block files a task and blocks it, which starts its thread.
func (s slackShop) block(project, title, why string) {
	id := s.Call("enqueue_task", args{"project": project, "title": title}).Str("id")
	s.Call("update_task", args{"task": id, "action": "block", "note": why})
}

// saveFor writes a client's settings by hand, as gaffer connect would refuse to.
func (s slackShop) saveFor(client string, settings ...string) {
	s.Folder(s.GafferHome).Write("secrets/clients/"+client+".env", strings.Join(settings, "\n"))
}

func (s slackShop) database(t *testing.T) *sql.DB {
	t.Helper()
	db := succeeded(sql.Open("sqlite3", filepath.Join(s.GafferHome, "gaffer.db")))
	t.Cleanup(func() { db.Close() })
	return db
}

func wantThread(t *testing.T, channel *slack.Channel, about string, want ...string) {
	t.Helper()
	if got := channel.Thread(about); !slices.Equal(got, want) {
		t.Errorf("the thread of %s is %q, want %q", about, got, want)
	}
}

func wantMessages(t *testing.T, channel *slack.Channel, text string, want int) {
	t.Helper()
	if got := len(channel.Holding(text)); got != want {
		t.Errorf("%d messages hold %q, want %d, in %s", got, text, want, channel)
	}
}

func TestSlackTellsATaskInOneThread(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.slack.Grant("chat:write")
	s = s.with("SLACK_CHANNEL=#shop")
	s.Call("enqueue_task", args{"title": "Never begun"})
	s.Call("update_task", args{"task": "T1", "action": "cancel"})

	cart := s.claim(args{"title": "Cart"})
	s.Call("update_task", args{"task": cart.id, "claim": cart.claim, "action": "block", "note": "No prices yet"})
	s.Call("update_task", args{"task": cart.id, "action": "unblock"})
	cart = s.claim(args{"task": cart.id})
	cart.Write("broken", "")
	s.Refused("commit", args{"claim": cart.claim, "message": "Cart"}, "checks")
	cart.Git("clean", "-fq")
	s.finish(cart, "cart", "")
	s.MustGaffer("merge", cart.id)

	wantThread(t, s.channel, "acme/shop T2\nCart", "Started", "Blocked", "Back in the queue", "Started", "Delivered", "Finished")
	wantMessages(t, s.channel, "No prices yet", 1)
	if requests := s.slack.Faults.Count(""); requests != 7 {
		t.Errorf("seven messages took %d requests: %s", requests, s.channel)
	}
}

func TestSlackTellsASprintInOrderAfterAnOutage(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.slack.Faults.Fail("", fault.ServerError, fault.Always)
	s.Call("plan_sprint", args{"goal": "Sell hats", "tasks": []args{{"key": "a", "title": "Cart"}, {"key": "b", "title": "Pay"}}})
	cart, pay := s.claim(args{"task": "T1"}), s.claim(args{"task": "T2"})
	s.finish(pay, "pay", "")
	s.finish(cart, "cart", "")
	s.Call("close_sprint", args{"retro": "It went well."})
	s.MustGaffer("merge", "acme/shop/sprint-001")

	s.slack.Faults.Heal()
	s.MustGaffer("outbox", "--retry")
	wantThread(t, s.channel, "acme/shop sprint-001\nSell hats", "T1 Started", "T2 Started", "T2 Delivered", "T1 Delivered", "Closed", "Finished")
	wantMessages(t, s.channel, "", 7)
}

func TestSlackTellsWhatBecomesOfAPullRequest(t *testing.T) {
	workspace := slack.New(t, nil)
	channel := workspace.Channel("shop")
	h := openHosted(t).with(workspace.Env(channel)...)
	h.ship("Cart")
	h.origin.Check(1, "unit", "failure", "the whole log")
	h.sync()
	h.Call("plan_sprint", args{"goal": "Sell hats", "tasks": []args{{"key": "a", "title": "Pay"}}})
	h.finish(h.claim(args{"task": "T2"}), "pay", "")
	h.origin.Close(2)
	h.sync()
	h.sync()

	wantThread(t, channel, "acme/shop T1", "Started", "Delivered", "Pull request opened", "Reopened")
	wantThread(t, channel, "acme/shop sprint-001", "T2 Started", "T2 Delivered", "Pull request opened", "Needs you")
	wantMessages(t, channel, "CI failed: unit", 1)
	wantMessages(t, channel, "the whole log", 0)
	if m := channel.Await("Needs you"); !m.Broadcast || !slices.Equal(m.Links, []string{h.origin.Pulls()[1].URL}) {
		t.Errorf("this is hidden in its thread, or links %q: %s", m.Links, m.Text)
	}
}

func TestSlackPostsOnceWhicheverRequestFails(t *testing.T) {
	t.Parallel()
	for _, kind := range []fault.Kind{fault.ServerError, fault.RateLimit, fault.LostAnswer, fault.TimeOut} {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			s := openSlackShop(t)
			s.Folder(s.GafferHome).Write("config.toml", "poll = '50ms'\npatience = '1s'\n")
			s.block("acme", "First", "so that there is history to look through")
			for n := 1; n <= 2; n++ { // the thread's first message, then the reply
				struck := s.slack.Faults.FailNth("", n, kind)
				s.block("acme", fmt.Sprint("Cart ", n), "No prices")
				<-struck
				s.slack.Faults.Fail("conversations.", fault.ServerError, 1)
				s.flush(t)
				wantThread(t, s.channel, fmt.Sprint("Cart ", n), "Blocked")
			}
			wantMessages(t, s.channel, "", 6)
			if kind == fault.RateLimit && s.slack.Faults.Count("") != 8 {
				t.Errorf("two rate limits cost more than two requests: %v", s.slack.Faults.Requests(""))
			}
		})
	}
}

func TestSlackFindsAnUnansweredMessageBehindOthers(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.block("acme", "Cart", "No prices")
	for range 2 {
		s.Call("update_task", args{"task": "T1", "action": "unblock"})
		s.Call("update_task", args{"task": "T1", "action": "block", "note": "Still none"})
	}
	s.slack.Faults.FailNth("", 1, fault.LostAnswer)
	s.Call("update_task", args{"task": "T1", "action": "cancel"})
	s.flush(t)
	wantMessages(t, s.channel, "Cancelled", 1)
}

func TestSlackKeepsWhatItRefusesUntilThatIsMended(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.channel.SetMember(false)
	s.block("acme", "Cart", "No prices")
	wantText(t, s.MustGaffer("outbox")+s.MustGaffer("status"), "not_in_channel", "invite the bot", "gaffer outbox --retry")
	if requests := s.slack.Faults.Count(""); requests != 1 {
		t.Errorf("a refusal was tried %d times", requests)
	}
	s.channel.SetMember(true)
	s.MustGaffer("outbox", "--retry")
	wantThread(t, s.channel, "Cart", "Blocked")

	s.channel.Delete(s.channel.Await("Cart"))
	s.Call("update_task", args{"task": "T1", "action": "cancel"})
	wantThread(t, s.channel, "Cart", "Cancelled")
}

func TestSlackShowsPeoplesTextAsText(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	const text = "<!channel> <@U0VISITOR1> @here <https://example.com|docs> https://example.com/a *b* &amp; ```"
	s.block("acme", text, text)
	wantMessages(t, s.channel, text, 2)

	task := s.claim(args{"title": "Long"})
	task.Write("long", "")
	s.commit(task)
	s.review(task)
	s.Call("deliver", args{"claim": task.claim, "summary": strings.Repeat("&<", 4_000)})
	wantMessages(t, s.channel, "Delivered", 1)
	for _, m := range s.channel.Messages() {
		if len(m.Pings)+len(m.Links) > 0 || m.Unfurls {
			t.Errorf("this pings %q, links %q or unfurls: %s", m.Pings, m.Links, m.Text)
		}
	}
}

func TestSlackWithholdsWhatFailsTheConfidentialityScan(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.Call("onboard_client", args{"client": "globex"})
	s.saveFor("acme", "SLACK_CHANNEL="+s.channel.ID)
	key := "ghp_" + "Zq3vX8mK1pR7tY4wN9bC2dF6gH0jL5sA8eUi"
	s.block("acme", "Cart as for Globex", "The key is "+key)
	s.block("acme", "Pay", "The token is "+s.slack.BotToken)
	s.block("acme", "Ship", "See "+s.Home+"/notes.txt")

	wantMessages(t, s.channel, "is withheld", 3)
	wantThread(t, s.channel, "acme/shop T1", "Blocked")
	wantMessages(t, s.channel, "See ~/notes.txt", 1)
	for _, private := range []string{"Globex", key, s.slack.BotToken, s.Home} {
		wantMessages(t, s.channel, private, 0)
	}
}
