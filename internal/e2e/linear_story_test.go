package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
)

func TestALongDiscussionInLinearLeavesTheProgressCommentWhole(t *testing.T) {
	t.Parallel()
	s := openLinearShop(t)
	key := s.File(linear.Issue{Title: "Export", Assignee: linear.Bot})
	s.awaitReady(key)
	s.Call("update_task", args{"task": key, "note": "Chose CSV"})
	s.Until("the note shows", func() bool { return strings.Contains(fmt.Sprint(s.Issue(key).Comments), "Chose CSV") })
	for n := range 25 {
		s.Say(key, linear.Person, fmt.Sprint("Remark ", n))
	}
	s.quiet()
	s.wantText("the progress", s.Issue(key).Comments[0].Body, "Chose CSV")
}
