package linear

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gaffer-mcp/gaffer/linearql"
)

// chatroom is a Linear that has only comments, the oldest first, and that answers only so many requests.
type chatroom struct {
	comments  []linearql.Comment
	allowance int
}

func (c *chatroom) say(issue, user, body string) {
	said := linearql.Comment{Id: fmt.Sprint("comment-", len(c.comments)), Body: body, CreatedAt: time.Now()}
	said.Issue.Id, said.User.Id = issue, user
	c.comments = append(c.comments, said)
	time.Sleep(time.Millisecond)
}

func (c *chatroom) RoundTrip(r *http.Request) (*http.Response, error) {
	var query struct {
		Variables struct {
			Since, Until time.Time
			After        string
		}
	}
	err := cmp.Or(json.NewDecoder(r.Body).Decode(&query), r.Body.Close())
	if c.allowance--; c.allowance < 0 || err != nil {
		return nil, cmp.Or(err, errors.New("the allowance is spent"))
	}
	asked := query.Variables
	found := where(c.comments, func(c linearql.Comment) bool {
		return !c.CreatedAt.Before(asked.Since) && (asked.Until.IsZero() || c.CreatedAt.Before(asked.Until))
	})
	slices.Reverse(found)
	start, _ := strconv.Atoi(asked.After)
	end := min(start+2, len(found))
	answer := fmt.Sprintf(`{"data": {"issues": {"nodes": []}, "comments": {"nodes": %s, "pageInfo": {"hasNextPage": %t, "endCursor": "%d"}}}}`,
		encode(found[start:end]), end < len(found), end)
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(answer))}, nil
}

func TestPollsThatAreCutShortAfterALongAbsenceMissNoComment(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		a, l, ctx := newAsker(t), &chatroom{allowance: 10}, t.Context()
		a.box.HTTP = &http.Client{Transport: l}
		task := a.file()
		l.say("another issue", "ann", "The last that gaffer saw")
		a.must(a.Poll(ctx, a.links))

		for range 20 {
			l.say("another issue", "ann", "Chatter")
		}
		l.say("ENG-1", "ann", "Mind the tax")
		time.Sleep(remembered)
		for allowance := 1; allowance < 200; allowance++ {
			if l.allowance = allowance; a.Poll(ctx, a.links) == nil {
				break
			}
		}
		notes, err := a.box.DB.LastEvents(ctx, a.links[0].ID, task, "note", 2)
		if a.must(err); len(notes) != 1 {
			t.Errorf("the task has the notes %+v", notes)
		}
	})
}
