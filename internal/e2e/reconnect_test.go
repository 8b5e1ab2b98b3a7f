package e2e

import "testing"

func TestLinearCatchesUpOnWhatEndedWhileItWasDisconnected(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, oftenPoll)
	s.secrets("acme", s.Env()...)
	s.serve()
	for _, title := range []string{"Merged", "Dropped"} {
		s.Call("enqueue_task", args{"title": title})
		s.Await(title, "Todo")
	}
	s.MustGaffer("connect", "linear", "--client", "acme", "--disconnect")
	s.finish(s.claim(args{"task": "T1"}), "cart.txt", "cart\n")
	s.MustGaffer("merge", "T1")
	s.Call("update_task", args{"task": "T2", "action": "cancel", "note": "Not wanted"})
	s.wantSame("the issue meanwhile", s.Issue("Merged").State, "Todo")

	s.secrets("acme", s.Env()...)
	s.Await("Merged", "Done")
	s.Await("Dropped", "Canceled")
}

func TestSlackWithdrawsARequestThatEndedWhileItWasDisconnected(t *testing.T) {
	t.Parallel()
	s := openSlackShop(t)
	s.configure("[gates.qa]\nsigner = 'person'")
	s = s.with(s.slack.SocketEnv()...)
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "first\n")
	s.commit(task)
	s.flush(t)
	s.awaitRequest(t, "+first")

	cut := s.with("SLACK_BOT_TOKEN=")
	cut.MustGaffer("connect", "slack", "--disconnect")
	cut.Call("update_task", args{"task": task.id, "claim": task.claim, "action": "cancel", "note": "Not wanted"})
	s.flush(t)
	wantMessages(t, s.channel, "Out of date: the qa gate", 1)
}
