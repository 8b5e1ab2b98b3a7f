package e2e

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// linearShop is a shop whose door is gaffer serve, with a Linear beside it.
type linearShop struct {
	shop
	*linear.Linear
	t      *testing.T
	faults *fault.Injector
	server *rig.Server
}

const (
	linearTracker = "[META] Project Progress Tracker"
	// neverPoll leaves one poll, at the start, and a second between retries.
	neverPoll, oftenPoll = "1h", "100ms"
)

// newLinearShop has everything but a running gaffer. Its door is the command line, with no Linear settings.
func newLinearShop(t *testing.T, poll string) *linearShop {
	t.Helper()
	w := rig.New(t)
	s := &linearShop{t: t, faults: &fault.Injector{}, shop: shop{World: w, Door: w.CLI(), repo: w.Repo("shop")}}
	s.Linear = linear.New(t, s.faults)
	w.Folder(w.GafferHome).Write("config.toml", fmt.Sprintf("poll = %q\n", poll))
	s.workspace = w.Folder(w.Onboard(s.Door, "acme/shop", s.repo, "true").Str("workspace"))
	return s
}

// serve starts gaffer with the settings, which later commands have too.
func (s *linearShop) serve(settings ...string) *linearShop {
	s.World = s.With(settings...)
	s.server = s.Serve("--workers", "0")
	s.Door = s.server.Connect(rig.Client{})
	return s
}

// openLinearShop has a key, a team and webhooks, and has sent all that a new link sends.
func openLinearShop(t *testing.T) *linearShop {
	t.Helper()
	s := newLinearShop(t, neverPoll)
	s.serve(s.Env()...).SendTo(s.server.URL)
	s.quiet()
	return s
}

// quiet waits until gaffer and Linear have nothing more to tell each other.
func (s *linearShop) quiet() {
	s.t.Helper()
	s.Until("all is quiet", func() bool {
		before := s.faults.Count("mutation")
		s.Flush()
		s.caughtUp()
		return strings.Contains(s.MustGaffer("outbox"), "Nothing is waiting") && s.faults.Count("mutation") == before
	})
}

// caughtUp waits until gaffer has acted on the webhooks so far.
func (s *linearShop) caughtUp() {
	s.t.Helper()
	s.Until("the inbox is read", func() bool { return linearRows(s.t, s.World, "linear_inbox WHERE body <> ''") == 0 })
}

// awaitTask waits until a task exists with a field that holds a text.
func (s *linearShop) awaitTask(task, field, text string) (found rig.Result) {
	s.t.Helper()
	s.Until(fmt.Sprintf("the %s of %s has %q", field, task, text), func() bool {
		found, _ = s.Try("get_task", args{"task": task})
		return !found.Refused && found.Has(field) && strings.Contains(found.Str(field), text)
	})
	return found
}

// secrets writes the settings of a client, or of a project.
func (s *linearShop) secrets(scope string, settings ...string) {
	s.Folder(s.GafferHome).Write("secrets/clients/"+scope+".env", strings.Join(settings, "\n"))
}

func (s *linearShop) wantText(what, got string, want ...string) {
	s.t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			s.t.Fatalf("%s lacks %q:\n%s", what, text, got)
		}
	}
}

func (s *linearShop) wantSame(what string, got, want any) {
	s.t.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		s.t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

// planChain plans a sprint in which each task depends on the one before.
func (s *linearShop) planChain(size int) rig.Result {
	var tasks []args
	for n := 1; n <= size; n++ {
		task := args{"key": fmt.Sprint("page-", n), "title": fmt.Sprint("Page ", n)}
		if n > 1 {
			task["depends_on"] = []string{fmt.Sprint("page-", n-1)}
		}
		tasks = append(tasks, task)
	}
	return s.Call("plan_sprint", args{"goal": "Pages", "tasks": tasks})
}

func TestLinearFollowsATaskToItsMerge(t *testing.T) {
	t.Parallel()
	s := openLinearShop(t)
	const description = "See https://example.com/spec\n\n- one\n- two"
	s.Call("enqueue_task", args{"title": "Export", "description": description, "acceptance": []string{"Export"}, "priority": "high"})
	issue := s.Await("Export", "Todo")
	s.wantSame("project and priority", []any{s.Projects(), issue.Project, issue.Priority}, "[[acme/shop] acme/shop 2]")
	s.wantText("the description", issue.Description, "* one", "Acceptance criteria", "[ ] Export")

	s.quiet()
	task := s.claim(args{"task": strings.ToLower(issue.Key)})
	s.Await("Export", "In Progress")
	s.Call("update_task", args{"task": issue.Key, "note": "Half way in " + task.Path})
	s.finish(task, "export.txt", "rows\n")
	s.Await("Export", "In Review")
	s.MustGaffer("merge", issue.Key)
	s.Await("Export", "Done")
	s.quiet()

	comments := s.Issue("Export").Comments
	s.wantSame("comments", len(comments), 2)
	s.wantText("the progress", comments[0].Body, "is delivered", "claimed", "Half way in worktrees/", "committed")
	done := s.Call("get_task", args{"task": task.id}).Want("state", "completed").Want("description", description)
	s.wantText("the closing comment", comments[1].Body, done.Str("commit"), "export.txt", "Automated check", "tried it")
	s.Call("list_tasks", nil).Want("total", "1")
}

func TestLinearGetsASprintOfThirtyInThreeRequests(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	now := time.Now()
	s.AddCycle("ENG", now.AddDate(0, 0, -9), now.AddDate(0, 0, -2))
	running := s.AddCycle("ENG", now.AddDate(0, 0, -2), now.AddDate(0, 0, 5))
	s.AddCycle("ENG", now.AddDate(0, 0, 5), now.AddDate(0, 0, 12))
	s.serve(s.Env()...).SendTo(s.server.URL)
	s.quiet()

	before := s.faults.Count("") - s.faults.Count("query workflow")
	sprint := s.planChain(30)
	s.quiet()
	s.wantSame("requests, but for the one that reads the team's states", s.faults.Count("")-s.faults.Count("query workflow")-before, 3)
	s.wantSame("issues, with the tracker", len(s.Issues()), 31)
	for n := 2; n <= 30; n++ {
		issue := s.Issue(fmt.Sprint("Page ", n))
		s.wantSame(issue.Title, []any{issue.BlockedBy, issue.Cycle}, []any{[]string{s.Issue(fmt.Sprint("Page ", n-1)).Key}, running})
	}

	s.Call("update_task", args{"task": s.Issue("Page 3").Key, "depends_on": []string{s.Issue("Page 1").Key}})
	s.finish(s.claim(nil), "one.txt", "1\n")
	s.quiet()
	s.wantSame("blockers after a change", s.Issue("Page 3").BlockedBy, []string{s.Issue("Page 1").Key})
	s.wantSame("a task on the sprint's branch", s.Issue("Page 1").State, "In Review")
	s.MustGaffer("merge", sprint.Str("sprint"))
	s.Await("Page 1", "Done")
}

func TestLinearCatchesUpAndCarriesHandoffs(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	s.AddTeam("OPS", "In Review", "Todo")
	s.finish(s.claim(args{"title": "Delivered before"}), "a.txt", "a\n")
	s.Call("enqueue_task", args{"title": "Filed before"})
	s.Call("write_document", args{"kind": "handoff", "body": "The first day went well."})

	s.serve(append(s.Env(), "LINEAR_TEAM_ID=ops")...)
	s.Call("write_document", args{"kind": "handoff", "body": "Next comes the export."})
	s.Await("Delivered before", "In Progress")
	s.Await("Filed before", "Backlog")
	s.quiet()
	comments := s.Issue(linearTracker).Comments
	s.wantText("the last hand-off", comments[len(comments)-1].Body, "Next comes the export.")
	s.wantText("doctor", s.Gaffer("doctor").Stdout, "connected as Person, to the team OPS")
}

func TestLinearHearsNothingOfOtherClients(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	s.Onboard(s.Door, "globex/site", s.Repo("site"), "true")
	s.Onboard(s.Door, "initech/app", s.Repo("app"), "true")
	s.AddTeam("GLO")
	s.secrets("acme", "LINEAR_TEAM_ID=shared")
	s.secrets("globex", "LINEAR_TEAM_ID=GLO")
	s.serve(s.Env()...)
	file := func(project, title string) string {
		return s.Call("enqueue_task", args{"project": project, "title": title}).Str("id")
	}
	file("initech/app", "No team of its own")
	named, clean := file("acme/shop", "Copy what we did for Globex"), file("acme/shop", "Clean")
	file("globex/site", "Theirs")
	s.wantSame("teams", []string{s.Await("Clean", "Todo").Team, s.Await("Theirs", "Todo").Team}, "[ENG GLO]")

	s.Call("update_task", args{"task": clean, "note": "As at Globex"})
	s.Until("the note is withheld", func() bool {
		return slices.ContainsFunc(s.Issue("Clean").Comments, func(c linear.Comment) bool { return strings.Contains(c.Body, "withheld") })
	})
	s.wantText("status", s.Call("status", args{"project": "acme/shop"}).Text, "must not leave the machine")
	s.Call("update_task", args{"task": named, "title": "Copy the old export"})
	s.Await("Copy the old export", "Todo")

	s.Edit(s.Issue("Clean").Key, func(i *linear.Issue) { i.Team = "GLO" })
	s.Call("update_task", args{"task": clean, "note": "For Acme alone"})
	s.wantText("the outbox", s.MustGaffer("outbox"), "another client's team")
	for _, text := range []string{"Globex", "No team of its own", "For Acme alone"} {
		s.wantSame("requests with "+text, s.faults.Count(text), 0)
	}
}

func TestLinearFollowsAProjectToItsNewTeamAndBack(t *testing.T) {
	t.Parallel()
	s := openLinearShop(t)
	s.AddTeam("OPS")
	task := s.Call("enqueue_task", args{"title": "Export"}).Str("id")
	old := s.Await("Export", "Todo").Key
	s.quiet()

	s.secrets("acme", "LINEAR_TEAM_ID=OPS")
	s.claim(args{"task": task})
	s.Await("OPS-2", "In Progress")
	s.quiet()
	s.wantSame("the old team's issue", []any{s.Issue(old).State, s.Issue(old).Comments}, "[Todo []]")

	s.secrets("acme", "LINEAR_TEAM_ID=ENG")
	s.quiet()
	s.wantSame("its state, and the issues of both teams", []any{s.Issue(old).State, len(s.Issues())}, "[In Progress 4]")
	s.Call("get_task", args{"task": old}).Want("id", task).Want("state", "active")
}
