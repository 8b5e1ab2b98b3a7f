package linear

import (
	"net/http"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	fake "github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestAPollThatIsCutShortKeepsWhatItHasRead(t *testing.T) {
	faults := &fault.Injector{}
	l := fake.New(t, faults)
	t.Setenv(APISetting, l.URL)
	t.Setenv(BotUserSetting, fake.Bot)
	a, ctx := newAsker(t), t.Context()
	a.box.HTTP = http.DefaultClient
	a.must(a.Poll(ctx, a.links))

	oldest := l.File(fake.Issue{Title: "Oldest", Assignee: fake.Bot})
	for range 250 {
		l.Skip(time.Hour)
		l.File(fake.Issue{Title: "Somebody else's"})
	}
	newest := l.File(fake.Issue{Title: "Newest", Assignee: fake.Bot})
	l.Say(newest, fake.Person, "Mind the tax")
	taskOf := func(key string) state.TaskID {
		row, err := state.Optional(a.box.DB.LinearIssue(ctx, l.Issue(key).ID))
		a.must(err)
		return row.TaskID
	}

	faults.FailNth("changedIssues", 10, fault.ServerError)
	if err := a.Poll(ctx, a.links); err == nil || taskOf(oldest) == 0 || taskOf(newest) != 0 {
		t.Fatalf("the poll ended with %v, and filed the oldest issue as %d and the newest as %d", err, taskOf(oldest), taskOf(newest))
	}
	faults.FailNth("changedIssues", 10, fault.ServerError)
	a.must(a.Poll(ctx, a.links))
	notes, err := a.box.DB.LastEvents(ctx, a.links[0].ID, taskOf(newest), "note", 2)
	if a.must(err); len(notes) != 1 || notes[0].Detail != "In Linear: Mind the tax" {
		t.Errorf("the newest issue's task has the notes %+v", notes)
	}
}
