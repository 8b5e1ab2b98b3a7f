package e2e

import (
	"flag"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

var makeHome = flag.Bool("make-home", false, "have TestMakeAUsedHome add a home in today's format to testdata/homes")

// TestMakeAUsedHome uses a home in every way, and packs it as a crash would leave it. Run it
// when a migration adds a table, and extend its story until that table has a row:
//
//	go test ./internal/e2e -run MakeAUsedHome -make-home
func TestMakeAUsedHome(t *testing.T) {
	if !*makeHome {
		t.Skip("give -make-home")
	}
	n := emptyNight(t, "", parts{taskExecutor: costing(0.25)})
	orFatal(t, n.Door.(*rig.Session).MCP.Close())
	bin := n.Folder(filepath.Join(filepath.Dir(n.Home), "bin"))
	n.World = n.With("PATH=" + bin.Path + ":/usr/local/bin:/usr/bin:/bin") // a signature records it
	n.Door = n.CLI()
	home := n.Folder(n.GafferHome)
	home.Write("config.toml", "lease = '876000h'\n"+home.Read("config.toml"))
	for name, text := range map[string]string{
		"token":                    "made-up\n",
		"secrets/global.env":       "SLACK_DIGEST=off\n",
		"secrets/clients/acme.env": "SLACK_DIGEST=off\n",
		"roles/proofreader.md":     "---\ndescription: Reads the shop's copy.\n---\nRead every word.\n",
		"templates/adr.md":         "# Decision\n",
	} {
		home.Write(name, text)
	}
	n = n.onboard("acme/shop", "test ! -e broken")
	n.configure(fmt.Sprintf("[app]\nrun = %q\n[worktree]\nports = ['PORT']\n[gates.legal]\nguards = 'deliver'\nsubject = 'change'\nsigner = 'person'\ntags = ['legal']", serveFiles))

	workBySprint(n.shop)
	n.MustGaffer("run", "--project-dir", n.repo.Path, "--prompt", "Sell hats too")
	workWithServices(openFlow(n, true))
	interruptDelivery(t, n.shop, bin)
	n.repo.Git("remote", "remove", "origin") // it was the fake's
	packHome(t, n.World)
}

// workBySprint proves a page, closes one sprint, and leaves a second with tasks in most states.
func workBySprint(s shop) {
	cart := s.claimUI() // it stays unmerged, so that later deliveries need no browser
	cart.Write("index.html", cartPage(addsItem))
	s.Call("run_gate", playing(cart, addToCart("1 item"))).Want("status", "passed")
	s.finish(cart, "notes.txt", "The cart counts.\n")

	s.Call("plan_sprint", args{"goal": "Open the shop", "tasks": []args{{"key": "sign", "title": "Sign"}}})
	s.finish(s.claim(args{"task": "sign"}), "sign.txt", "Open.\n")
	sprint := s.Call("close_sprint", args{"retro": "It went well.", "patterns": []args{{"title": "Small steps", "body": "Deliver daily."}}})
	s.MustGaffer("merge", sprint.Str("sprint"))

	s.Call("plan_sprint", args{"goal": "Take payments", "tasks": []args{
		{"key": "pay", "title": "Pay", "acceptance": []string{"A card is charged"}},
		{"key": "receipt", "title": "Receipt “à la carte”", "description": "One page.", "depends_on": []string{"pay"}},
		{"key": "refund", "title": "Refund"}, {"key": "cheque", "title": "Cheques"}, {"key": "tax", "title": "Tax"},
	}})
	pay := s.claim(args{"task": "pay"})
	pay.Write("broken", "")
	s.Call("run_gate", args{"gate": "checks", "task": pay.id}).Want("status", "failed")
	s.Call("update_task", args{"task": "refund", "action": "block", "note": "Which bank?"})
	s.Call("update_task", args{"task": "cheque", "action": "cancel", "note": "Nobody has any."})
	for _, kind := range []string{"spec", "spec", "adr", "design", "handoff"} {
		s.Call("write_document", args{"kind": kind, "title": "Payments", "body": "A " + kind + " of payments.\n" + s.Call("list_tasks", nil).Str("total")})
		s.Call("enqueue_task", args{"title": "Follow up the " + kind, "priority": "low"})
	}
	s.MustGaffer("time", "add", "1h", "Call", "--task", pay.id)
	s.Call("report", nil)
}

// workWithServices has a server answer Linear, GitHub and Slack, and kills it with a press in Slack still to act on.
func workWithServices(f *flow) {
	f.connected = f.connected.With(f.slack.SocketEnv()...)
	f.serve().Visit(f.DashboardLink())
	f.await("the Linear project", func() bool { return len(f.linear.Issues()) > 0 })
	held := f.linear.File(linear.Issue{Title: "Gift cards", Assignee: linear.Bot, BlockedBy: []string{f.linear.File(linear.Issue{Title: "Choose a printer"})}})
	f.await(held+" to be held", func() bool { return linearRows(f.t, f.World, "linear_issues WHERE blockers <> ''") > 0 })
	issue := f.assign("Add the basket")
	pulls := func() (number int) {
		for _, pull := range f.origin.Pulls() {
			if strings.Contains(pull.Title, "basket") {
				number = pull.Number
			}
		}
		return number
	}
	f.await("its pull request", func() bool { return pulls() > 0 })
	f.quiet()
	f.origin.Check(pulls(), "unit", "failure", storyLog)
	f.launched(taskExecutor, 3)
	f.await("the worker to be done", func() bool {
		state := f.Call("get_task", args{"task": issue}).Str("state")
		return state != "active" && state != "pending"
	})

	terms := f.claim(args{"task": f.Call("enqueue_task", args{"title": "Terms", "tags": []string{"legal"}}).Str("id")})
	agent := hookedIn(f.t, f.World, terms.Path)
	agent.types("/gaffer:use-client acme/shop")
	agent.send("PreToolUse", args{"tool_name": "Write", "tool_input": args{"file_path": terms.Path + "/terms.txt"}})
	terms.Write("terms.txt", "No returns.\n")
	f.commit(terms)
	request := f.channel.Await("+No returns.")
	f.quiet()
	stuck := f.faults.Fail("POST /api/chat.", fault.TimeOut, fault.Always)
	f.Call("update_task", args{"task": "tax", "action": "block", "note": "Which rate?"})
	<-stuck
	request.Press("Approve", slack.Approver).BySocket()
	f.await("the press to be stored", func() bool { return linearRows(f.t, f.World, "slack_presses") > 0 })
	f.Call("control_queue", args{"action": "pause", "project": "acme/shop"})
	f.server.Kill()
}

// interruptDelivery leaves a task whose gaffer died just before it moved the branch.
func interruptDelivery(t *testing.T, s shop, firstOnPath rig.Folder) {
	task := s.claim(args{"task": s.Call("enqueue_task", args{"title": "Footer", "key": "footer", "sprint": "current"}).Str("id")})
	task.Write("footer.txt", "Thank you.\n")
	s.commit(task)
	s.review(task)
	firstOnPath.Write("git", "#!/bin/sh\ncase \"$*\" in *update-ref*feat/sprint-*) kill -9 $PPID; exit 1; esac\nPATH=${PATH#*:} exec git \"$@\"\n")
	wantExit(t, s.Gaffer("call", "deliver", fmt.Sprintf(`{"claim": %q}`, task.claim)), -1)
}
