package e2e

import (
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// awaitRequest returns the request that holds the text, once it has been posted with its buttons.
func (s slackShop) awaitRequest(t *testing.T, text string) slack.Message {
	t.Helper()
	m := s.channel.Await(text)
	if !slices.Equal(m.Buttons, []string{"Approve", "Reject"}) || !slices.Equal(m.Pings, []string{slack.Approver}) || len(m.Links) > 0 {
		t.Fatalf("the request has the buttons %q, pings %q and links %q: %s", m.Buttons, m.Pings, m.Links, m.Text)
	}
	return m
}

func TestSlackPressSignsOnlyWhatWasShown(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.configure("[gates.qa]\nsigner = 'person'")
	s = s.with(s.slack.SocketEnv()...)
	s.Serve()
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "<!channel> first\n")
	s.commit(task)
	first := s.awaitRequest(t, "+<!channel> first")
	unsigned := func() { s.Call("run_gate", args{"gate": "qa", "task": task.id}).Want("status", "waiting") }

	first.Press("Approve", slack.Visitor).BySocket()
	if notice := s.channel.Await("not listed as an approver"); notice.OnlyFor != slack.Visitor {
		t.Errorf("the notice is for %q", notice.OnlyFor)
	}
	unsigned()

	task.Write("cart", "second\n")
	first.Press("Approve", slack.Approver).BySocket()
	s.channel.Await("changed after it was shown")
	second := s.awaitRequest(t, "+second")
	unsigned()

	s.slack.Recycle()
	second.Press("Reject", slack.Approver).BySocket()
	wantText(t, s.channel.Await("blocked by person (slack "+slack.Approver+")").Text, "+second")
	second.Press("Approve", slack.Approver).BySocket()
	s.channel.Await("has been answered")
	s.commit(task)
	s.Refused("deliver", args{"claim": task.claim}, "rejected in Slack")

	task.Write("cart", "third\n")
	s.commit(task)
	s.awaitRequest(t, "+third").Press("Approve", slack.Approver).BySocket()
	s.channel.Await("approved by person")
	s.Call("run_gate", args{"gate": "qa", "task": task.id}).Want("signer", "person")
	s.Call("deliver", args{"claim": task.claim})
	s.flush(t)
	const gate = ": the qa gate of T1"
	wantThread(t, s.channel, "acme/shop T1", "Started", "Out of date"+gate, "Rejected"+gate, "Signed"+gate, "Delivered")
	if slices.ContainsFunc(s.channel.Messages(), func(m slack.Message) bool { return len(m.Buttons) > 0 }) {
		t.Errorf("buttons are left in %s", s.channel)
	}
}

func TestSlackAsksForAWorkerAndAPressResumesIt(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.configure("[gates.qa]\nsigner = 'person'")
	model := fake.NewModel(t)
	model.On(taskPlanner, fake.Then(func(c fake.Conversation) fake.Step {
		if strings.Contains(c.Prompts(), "In euros") {
			return answerWith(args{"plan": "write it"})
		}
		return answerWith(args{"plan": "wait", "question": "Which currency?"})
	}))
	model.On(taskExecutor, fake.Bash("echo euros > cart"), fake.Say("Done."))
	s = s.with(s.slack.SocketEnv()...)
	withModel(s.World, model).Serve("--workers", "1")

	s.Call("enqueue_task", args{"title": "Cart", "acceptance": []string{"It adds up"}, "unattended": true})
	if m := s.channel.Await("Needs you\nWhich currency?"); !slices.Equal(m.Pings, []string{slack.Approver}) {
		t.Errorf("the question pings %q", m.Pings)
	}
	s.Call("update_task", args{"task": "T1", "note": "In euros"})
	s.awaitRequest(t, "+euros").Press("Approve", slack.Approver).BySocket()
	s.channel.Await("Delivered")
	wantMessages(t, s.channel, "Needs you", 1)
	wantMessages(t, s.channel, "Blocked", 0)
	wantMessages(t, s.channel, "the qa gate", 1)
}

func TestSlackPressCountsInWhicheverProcessItArrives(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	// These windows have the socket's token and nothing else, and another toolchain.
	bare := s.With("SLACK_BOT_TOKEN=", "SLACK_APP_TOKEN="+s.slack.AppToken, "PATH=/usr/bin:/bin")
	holder := bare.Stdio(rig.Client{})
	s = s.with(s.slack.SocketEnv()...)
	s.slack.Faults.Fail("Sell+gloves", fault.LostAnswer, 1)
	s.Call("write_document", args{"kind": "brief", "body": "Sell gloves."})
	request := s.awaitRequest(t, "Sell gloves.")
	wantText(t, request.Text, "HOME=~", "on ~/src/shop")
	request.Press("Approve", slack.Visitor).BySocket()

	bare.Stdio(rig.Client{})
	bare.Stdio(rig.Client{})
	holder.MCP.Close()
	s.slack.Recycle()
	request.Press("Approve", slack.Approver).BySocket()
	s.with("PATH=/usr/bin:/bin").flush(t)

	wantText(t, s.channel.Await("Signed: the brief gate of acme/shop").Text, "approved by person (slack "+slack.Approver+")")
	wantMessages(t, s.channel, "Sell gloves.", 1)
	var env string
	err := s.database(t).QueryRow("SELECT env FROM signatures WHERE actor LIKE '%slack%'").Scan(&env)
	if err != nil || !strings.Contains(env, "PATH=") || strings.Contains(env, "PATH=/usr/bin:/bin") {
		t.Errorf("the brief was signed with %s, not with the PATH that was shown: %v", env, err)
	}
	if n := s.slack.Connections(); n != 1 {
		t.Errorf("two windows hold %d connections", n)
	}
}

func TestSlackPressBySignedRequest(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.configure("[gates.scope]\nsigner = 'person'")
	noSecret := s.With("SLACK_BOT_TOKEN=").Serve().URL + "/webhook/slack"
	s = s.with(s.slack.SignedEnv()...)
	s.saveFor("globex", "SLACK_BOT_TOKEN=their-token", "SLACK_SIGNING_SECRET=their-secret")
	address := s.With("SLACK_BOT_TOKEN=").Serve().URL + "/webhook/slack"
	s.Call("enqueue_task", args{"title": "Cart", "acceptance": []string{"It adds up"}})
	request := s.awaitRequest(t, "It adds up")
	press := request.Press("Approve", slack.Approver)

	for name, status := range map[string]int{
		"a wrong secret":          press.SignedWith("guess", time.Now(), address),
		"another client's secret": press.SignedWith("their-secret", time.Now(), address),
		"an old signature":        press.SignedWith(s.slack.SigningSecret, time.Now().Add(-6*time.Minute), address),
		"no secret set":           press.SignedWith("", time.Now(), noSecret),
	} {
		if status != http.StatusUnauthorized {
			t.Errorf("a press with %s got %d", name, status)
		}
	}
	for body, want := range map[string]int{"payload={}": http.StatusUnauthorized, strings.Repeat("x", 1<<20+1): http.StatusRequestEntityTooLarge} {
		response, err := http.Post(address, "application/x-www-form-urlencoded", strings.NewReader(body))
		if err != nil || response.Body.Close() != nil || response.StatusCode != want {
			t.Errorf("%d bytes with no signature got %v, %v", len(body), response, err)
		}
	}
	copied := request
	copied.TS = s.channel.Await("acme/shop T1").TS
	copied.Press("Approve", slack.Approver).ByRequest(address)
	s.flush(t)
	s.Call("list_tasks", args{"ready": true}).Want("total", "0")

	if status := press.ByRequest(address); status != http.StatusOK {
		t.Fatalf("a sound press got %d", status)
	}
	s.flush(t)
	s.Call("list_tasks", args{"ready": true}).Want("total", "1")

	s.MustGaffer("approve", "acme/shop", "scope", "--task", "T1", "--block", "On second thoughts, no", "--yes")
	press.ByRequest(address)
	s.flush(t)
	s.Call("list_tasks", args{"ready": true}).Want("total", "0")
}

func TestSlackOffersNoButtonForWhatItCannotShow(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.configure("[gates.scope]\nsigner = 'person'")
	s.Call("enqueue_task", args{"title": "Cart", "description": "With no approver, this stays here."})
	s = s.with(s.slack.SocketEnv()...)
	s.Call("enqueue_task", args{"title": "Pay", "description": strings.Repeat("Every word counts. ", 600)})
	s.Call("enqueue_task", args{"title": "Ship", "description": "Log in with " + s.slack.AppToken})

	for id, why := range map[string]string{"T1": "To see it", "T2": "too long", "T3": "confidentiality scan"} {
		m := s.channel.Await("Needs you: the scope gate of " + id)
		wantText(t, m.Text, why, "gaffer approve acme/shop scope --task "+id)
		if len(m.Buttons) > 0 || !m.Broadcast {
			t.Errorf("this has the buttons %q, or is hidden in its thread: %s", m.Buttons, m.Text)
		}
	}
	for _, content := range []string{"this stays here", "Every word", "Log in"} {
		wantMessages(t, s.channel, content, 0)
	}
	s.MustGaffer("approve", "acme/shop", "scope", "--task", "T2", "--yes")
	wantThread(t, s.channel, "acme/shop T2", "Signed: the scope gate of T2")
}
