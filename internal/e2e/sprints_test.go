package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

func hatPlan() args {
	return args{
		"goal":       "Sell hats: online | #1",
		"dates":      args{"start": "2031-03-03", "end": "14 March 2031"},
		"milestones": []args{{"name": "Beta", "date": "2031-03-10"}},
		"risks":      []args{{"risk": "No hats", "mitigation": "Order early"}},
		"tasks": []args{
			{"key": "pay", "title": "Pay | refund", "depends_on": []string{"Cart", "cart"}, "estimate": 3, "role": "Backend Developer"},
			{"key": "cart", "title": "Cart", "priority": "HIGH"},
		},
	}
}

func wantBacklogRow(t *testing.T, file, id, status string) {
	t.Helper()
	if !regexp.MustCompile(`(?mi)^\| *` + id + ` *\|.*` + status + ` *\|\r?$`).MatchString(file) {
		t.Errorf("%s is not %s in:\n%s", id, status, file)
	}
}

func TestASprintsFileFollowsItsTasksAndKeepsWhatPeopleWrite(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.repo.Git("branch", "feat/sprint-001")
	const file = "sprints/sprint-002.md"
	planned := s.Call("plan_sprint", hatPlan()).Want("branch", "feat/sprint-002").Want("file", filepath.Join(s.workspace.Path, file))
	planned.Want("sprint", "acme/shop/sprint-002").Want("tasks.1.key", "cart").Want("tasks.1.id", "T2")
	wantText(t, s.workspace.Read("sprints/CURRENT"), "Sell hats: online", "2031-03-14", "Beta", "Order early", `Pay \| refund`, "Definition of Done")
	wantBacklogRow(t, s.workspace.Read(file), "T2", "todo")

	if again := s.Call("plan_sprint", hatPlan()); again.Text != planned.Text {
		t.Errorf("the same plan again gives %s", again.Text)
	}
	s.Refused("plan_sprint", args{"goal": "More", "tasks": []args{{"key": "a", "title": "A"}}}, "still open", "close_sprint")
	s.Call("list_tasks", nil).Want("total", "2")

	edited := strings.Replace(s.workspace.Read(file), "## Critical Path\n", "## Critical Path\n\nOn leave  on *Friday*.   \n", 1)
	edited = strings.ReplaceAll(edited, "\n", "\r\n")
	s.workspace.Write(file, edited)
	cart := s.claim(args{"task": "cart"})
	wantBacklogRow(t, s.workspace.Read(file), "T2", "in.progress")
	s.finish(cart, "cart", "").Want("state", "completed")
	s.Call("enqueue_task", args{"title": "Wrap", "sprint": "Sprint 2", "depends_on": []string{"pay"}})
	wantBacklogRow(t, s.workspace.Read(file), "T2", "done")
	wantBacklogRow(t, s.workspace.Read(file), "T3", "todo")
	rows := regexp.MustCompile(`(?m)^\| *T\d.*\n`)
	if got := s.workspace.Read(file); rows.ReplaceAllString(got, "") != rows.ReplaceAllString(edited, "") {
		t.Errorf("more than the rows changed:\n%s", got)
	}

	if err := os.Remove(planned.Str("file")); err != nil {
		t.Fatal(err)
	}
	s.Call("status", nil)
	wantBacklogRow(t, s.workspace.Read(file), "T2", "done")
}

func TestClosingASprintCarriesItsUnfinishedTasksOver(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Refused("close_sprint", args{"retro": "Early."}, "no sprint", "plan_sprint")
	s.Call("plan_sprint", hatPlan())
	s.finish(s.claim(nil), "cart", "adds up")

	retro := args{"retro": "The cart went well."}
	closed := s.Call("close_sprint", retro).Want("carried", `["T1"]`)
	if again := s.Call("close_sprint", retro); again.Text != closed.Text {
		t.Errorf("closing again gives %s, not %s", again.Text, closed.Text)
	}
	s.Refused("close_sprint", args{"retro": "Second thoughts."}, "closed already")
	s.Refused("enqueue_task", args{"title": "Late", "sprint": "current"}, "is closed")
	wantText(t, s.workspace.Read("sprints/sprint-001.md"), "status: closed", "The cart went well.", "- T1 Pay | refund")

	s.Call("plan_sprint", args{"goal": "Take money", "tasks": []args{{"key": "cart", "title": "Gift cart"}}}).Want("tasks.0.id", "T3")
	wantText(t, s.workspace.Read("sprints/CURRENT"), "Take money")
	wantBacklogRow(t, s.workspace.Read("sprints/CURRENT"), "T1", "todo")
	if pay := s.claim(nil); pay.id != "T1" || pay.Read("cart") != "adds up" {
		t.Errorf("%s does not build on the last sprint", pay.id)
	}
}

func TestPatternsLoseTheClientsName(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("onboard_client", args{"client": "The Café Group", "project": "till", "brief": "A till."})
	s.MustGaffer("approve", "till", "brief", "--yes")
	s.Call("plan_sprint", args{"project": "till", "goal": "A till", "tasks": []args{{"key": "a", "title": "Add"}}})
	s.Call("close_sprint", args{"project": "till", "retro": "Fine.", "patterns": []args{{
		"title": "Rounding at Café",
		"body":  "The Café Group rounds the total; see cafe_group, CAFE Café and CafeTill, but not the cafeteria.",
	}}})
	s.Call("read_document", args{"path": "patterns/rounding-at-the-client"}).Want("body",
		"# Rounding at the client\n\nthe client rounds the total; see the client, the client the client and the clientTill, but not the cafeteria.\n")
}
