package linear

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	fake "github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// asker is a service with one project, and the Linear that it asks, which knows of no blockers.
type asker struct {
	*Service
	t     *testing.T
	links []outbox.Link
	// delay is how long an answer takes, and asked how many issues the last request named.
	delay time.Duration
	asked int
}

func newAsker(t *testing.T) *asker {
	t.Setenv(KeySetting, fake.Key)
	s, err := studio.Open(t.Context(), config.Home(t.TempDir()))
	a := &asker{t: t}
	a.must(err)
	t.Cleanup(func() { s.Close() })
	a.must(s.DB.AddClient(t.Context(), "acme", "Acme", 1))
	_, err = s.DB.AddProject(t.Context(), state.AddProjectParams{Client: "acme", Name: "shop", Repo: t.TempDir()})
	a.must(err)
	a.Service = New(&outbox.Outbox{Ship: ship.Ship{Studio: s}, HTTP: &http.Client{Transport: a}})
	a.links, err = a.box.Links(t.Context(), a.Service)
	a.must(err)
	return a
}

func (a *asker) must(err error) {
	a.t.Helper()
	if err != nil {
		a.t.Fatal(err)
	}
}

func (a *asker) RoundTrip(r *http.Request) (*http.Response, error) {
	var query struct{ Variables struct{ IDs []string } }
	err := cmp.Or(json.NewDecoder(r.Body).Decode(&query), r.Body.Close())
	a.asked = len(query.Variables.IDs)
	select {
	case <-time.After(a.delay):
		return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(`{"data": {"issues": {"nodes": []}}}`))}, err
	case <-r.Context().Done():
		return nil, r.Context().Err()
	}
}

// file adds a pending task that has an issue.
func (a *asker) file() state.TaskID {
	ctx, db := a.t.Context(), a.box.DB
	id, err := db.AddTask(ctx, state.AddTaskParams{ProjectID: a.links[0].ID, Title: "Cart"})
	key := fmt.Sprint("ENG-", id)
	a.must(cmp.Or(err, db.SeeLinearIssue(ctx, state.SeeLinearIssueParams{ID: key, IssueKey: key, TaskID: state.TaskID(id)})))
	return state.TaskID(id)
}

func TestAPollAsksAboutTasksUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		a := newAsker(t)
		for tasks := 1; tasks <= limit.InTurn+1; tasks++ {
			a.file()
			if a.must(a.askInTurn(t.Context(), a.links)); a.asked != min(tasks, limit.InTurn) {
				t.Errorf("of %d tasks, a poll asked about %d", tasks, a.asked)
			}
		}
	})
}

func TestBlockersAreWaitedForUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) {
			a := newAsker(t)
			task, project := a.file(), a.links[0].Project
			inbox := []state.LinearInbox{{Body: encode(news{Mark: "bot", Issue: issue{ID: "new"}, Project: project.ID, Askable: projectsOf(a.links)})}}
			for late, by := range map[bool]time.Duration{false: -time.Millisecond, true: time.Millisecond} {
				if a.delay = limit.InboxWait + by; a.askAhead(t.Context(), inbox)["new"] == late {
					t.Errorf("the inbox took an answer after %s: %t", a.delay, late)
				}
				a.delay = limit.StartWait + by
				if err := a.Confirm(t.Context(), project, task); (err != nil) != late {
					t.Errorf("a worker that is answered after %s got %v", a.delay, err)
				}
			}
		})
	})
}

func TestBlockersAreNamedUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		a := newAsker(t)
		var blockers []blocker
		a.must(a.box.Change(t.Context(), fromLinear, a.links[0].Project, func(c *studio.Change) error {
			for n := 1; n <= limit.Blockers+1; n++ {
				blockers = append(blockers, blocker{key: fmt.Sprint("ENG-", n)})
				why, err := reason(t.Context(), c, "held", blockers)
				if err != nil || strings.Count(why, "ENG-") != min(n, limit.Blockers) || strings.Contains(why, "1 not named") != (n > limit.Blockers) {
					t.Errorf("with %d blockers: %s, %v", n, why, err)
				}
			}
			return nil
		}))
	})
}
