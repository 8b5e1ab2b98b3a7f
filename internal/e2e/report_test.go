package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
)

func daysFromNow(n int) string { return time.Now().AddDate(0, 0, n).Format(time.DateOnly) }

func (s shop) reports() []string {
	found, _ := filepath.Glob(filepath.Join(s.workspace.Path, "deliverables", "*.md")) // the pattern is valid
	return found
}

func TestReportShowsTheProofBehindADelivery(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Write("cart_test.go", "package cart\n\nfunc TestTotal(t *testing.T) {}\n")
	s.repo.Commit("Test the cart")
	s.configure("[gates.legal]\nsigner = \"person\"")
	task := s.claim(args{"title": "Cart", "acceptance": []string{"totals add up"}})
	task.Git("rm", "-q", "cart_test.go")
	s.commit(task)
	wantText(t, s.Call("report", nil).Str("body"), "## In progress\n\n- T1: Cart", "Give or refuse the Legal sign-off for T1: Cart")

	s.Call("run_gate", args{"gate": "qa", "task": task.id, "verdict": "conditions", "notes": "round the pennies later", "criteria": []args{
		{"criterion": "totals add up", "met": true, "evidence": "added three items in " + task.Path},
	}})
	s.MustGaffer("approve", "acme/shop", "legal", "--task", task.id, "--waive", "counsel is away", "--yes")
	s.Call("deliver", args{"claim": task.claim, "summary": "The cart sums its items."})

	body := s.Call("report", nil).Want("project", "acme/shop").Want("verdict", "no dates").Str("body")
	wantText(t, body, "no dates to judge by", "| In review | QA has conditions; Legal waived; tests weakened or altered |",
		"Review and merge T1: Cart", "The cart sums its items.", "| totals add up | Met | added three items in worktrees/",
		task.Git("rev-parse", "HEAD^{tree}")[:12], "| test ! -e broken | Passed | ", "An AI agent (self-reported)",
		"**Approved with conditions** (QA): round the pennies later", "| Legal | **Waived** | A person |", "counsel is away", "In cart_test.go: ")
	wantNoText(t, body, s.Home)

	s.repo.Git("merge", "-q", task.branch)
	body = s.Call("report", nil).Str("body")
	wantText(t, body, "| Merged on ", "## Decisions needed\n\nNone.")
	wantNoText(t, body, "In review")
	wantText(t, s.Call("report", args{"since": "0s"}).Str("body"), "Nothing was delivered in this period.")
}

func TestReportJudgesByTheDatesInTheSprintFile(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	file := s.Call("plan_sprint", args{"goal": "Sell", "milestones": []args{{"name": "M1: Basket"}}, "tasks": []args{
		{"key": "a", "title": "Cart", "milestone": "M1"}, {"key": "b", "title": "Pay"},
	}}).Str("file")
	planned := s.workspace.Read("sprints/sprint-001.md")
	redate := func(start, end, milestone string) {
		_, rest, _ := strings.Cut(planned[3:], "\n---")
		rest = strings.Replace(rest, "| M1: Basket |  |", "| M1: Basket | "+milestone+" |", 1)
		s.workspace.Write("sprints/sprint-001.md", fmt.Sprintf("---\nstatus: active\nstart_date: %s\nend_date: %s\n---%s", start, end, rest))
	}
	verdict := func(want string, says ...string) {
		t.Helper()
		wantText(t, s.Call("report", nil).Want("verdict", want).Str("body"), says...)
	}
	verdict("no dates", "| End of sprint 1 | Not set | 0 of 2 | Cannot be judged |")
	redate(daysFromNow(-1), daysFromNow(8), "")
	verdict("on track", "9 days left")
	redate(daysFromNow(-5), daysFromNow(4), "")
	verdict("at risk", "5 of 10 days have gone, with 0 of 2 tasks delivered")
	redate(daysFromNow(-1), daysFromNow(8), daysFromNow(-1))
	verdict("behind", "the date has passed with 1 task still to deliver", "Agree a new date or a smaller scope for “M1: Basket”")

	s.finish(s.claim(args{"task": "T1"}), "cart", "cart")
	verdict("on track", "| 1 of 1 | On track: everything is delivered |", "| In review | None |")
	s.Call("update_task", args{"task": "T2", "action": "block", "note": "the bank has not answered"})
	verdict("at risk", "- T2: Pay — the bank has not answered")

	redate(daysFromNow(-9), "03/04/2027", "")
	s.Refused("report", nil, file, "line 4", "03/04/2027")
	redate(daysFromNow(-9), daysFromNow(-1), "")
	s.Call("close_sprint", args{"retro": "The bank was slow."})
	verdict("behind", "The sprint closed on", "| 1 of 2 |")
}

func TestReportIsRefusedWithTheSourceOfALeak(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("onboard_client", args{"client": "Globex"})
	inShop := args{"project": "acme/shop"}
	s.Call("enqueue_task", args{"project": "acme/shop", "title": "Cart"})
	for note, want := range map[string]string{
		"do it as for Globex":                               "names another client (globex)",
		"see " + s.Home + "/notes":                          "holds a home path",
		"use ghp_" + "x7Kq9LmN2pR4sT6vW8yZ1aB3cD5eF0gH2jK4": "holds a secret",
	} {
		s.Call("update_task", args{"task": "T1", "action": "block", "note": note})
		s.Refused("report", inShop, "the reason why T1 is blocked "+want)
		s.Call("update_task", args{"task": "T1", "action": "unblock"})
	}
	if found := s.reports(); len(found) > 0 {
		t.Fatalf("a refused report was written: %s", found)
	}
	s.Call("report", inShop)
}

func TestReportKeepsWhatAPersonEdited(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	path := s.Call("report", nil).Str("path")
	s.Call("enqueue_task", args{"title": "Cart"})
	body := s.Call("report", nil).Want("path", path).Str("body")
	edited := "Dear Acme,\n\n" + body
	s.workspace.Write("deliverables/"+filepath.Base(path), edited)
	s.Call("report", nil).Want("path", path).Want("body", edited)

	s.Call("enqueue_task", args{"title": "Pay"})
	newer := s.Call("report", nil).Str("path")
	wantText(t, s.Call("report", nil).Want("path", newer).Str("body"), "T2: Pay")
	if text, err := os.ReadFile(path); string(text) != edited || len(s.reports()) != 2 {
		t.Fatalf("want the edited report and one more, got %s, the first with %q (%v)", s.reports(), text, err)
	}
}

func TestLongReportGoesOnInReadDocument(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	var tasks []args
	for i := range 60 {
		tasks = append(tasks, args{"key": fmt.Sprint(i), "title": strings.Repeat("a|b ", 74)})
	}
	s.Call("plan_sprint", args{"goal": "Much", "tasks": tasks})
	first := s.Call("report", nil)
	body := first.Str("body")
	wantText(t, first.Str("next"), "read_document", fmt.Sprintf("offset: %d}", len(body)))
	body += s.Call("read_document", args{"path": first.Str("path"), "offset": len(body)}).Str("body")
	if stored := s.workspace.Read("deliverables/" + filepath.Base(first.Str("path"))); body != stored {
		t.Fatalf("the pages have %d bytes, and the file %d", len(body), len(stored))
	}
	wantText(t, body, "- And 10 more")
}

func TestCoveringNoteIsScreenedLikeAReport(t *testing.T) {
	t.Parallel()
	s, _ := shopAndRival(t)
	note := args{"project": "acme/shop", "kind": "Deliverable", "title": "Covering note", "body": "As we did for Globex."}
	s.Refused("write_document", note, "names another client")
	if stored := s.reports(); len(stored) > 0 {
		t.Errorf("the refused note left %v", stored)
	}
	note["body"] = "The date holds."
	s.Call("write_document", note)
}
