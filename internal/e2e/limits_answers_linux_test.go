package e2e

import (
	"bytes"
	"fmt"
	"image"
	"image/jpeg"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

func TestAnAnswerIsShortenedOnlyPastTheLimit(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	id, db := s.Call("enqueue_task", args{"title": "Cart"}).Str("id"), openStore(t, s.World)
	answerWithFile := func(n int) (size int, shortened bool) {
		succeeded(db.Exec("UPDATE tasks SET files = json_array(?)", strings.Repeat("é", n)))
		answer := s.answer("get_task", args{"task": id})
		return utf8.RuneCountInString(strings.TrimSpace(answer.Raw)), answer.Get("shortened").Exists()
	}
	least, _ := answerWithFile(1)
	if size, shortened := answerWithFile(1 + limit.Answer - least); size != limit.Answer || shortened {
		t.Errorf("at the limit, the answer has %d characters; shortened: %t", size, shortened)
	}
	if size, shortened := answerWithFile(2 + limit.Answer - least); size > limit.Answer || !shortened {
		t.Errorf("past the limit, the answer has %d characters; shortened: %t", size, shortened)
	}
}

func TestASearchCountsUpToTheLimit(t *testing.T) {
	t.Parallel()
	s := openCapped(t)
	s.importTasks(limit.Counted+1, func(n int) string {
		return fmt.Sprint([]string{"hat", "red hat", "tall red hat"}[min(n-1, 2)], " ", n)
	})
	for query, want := range map[string]int{"tall": limit.Counted - 1, "red": limit.Counted, "hat": limit.Counted} {
		got := s.answer("list_tasks", args{"query": query, "limit": 1})
		if got.Get("total").Int() != int64(want) || got.Get("total_capped").Bool() != (want == limit.Counted) {
			t.Errorf("%s gave %s", query, got)
		}
	}
}

func TestAReportHoldsDeliveriesUpToTheLimit(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	s := openCapped(t)
	s.importTasks(limit.Deliveries+1, taskNumbered)
	deliver := func(last int) {
		succeeded(openStore(t, s.World).Exec(`
			INSERT INTO events (project_id, task_id, actor, kind, detail, tree, created_at)
			SELECT project_id, id, 'gaffer', 'delivered', '', '', created_at FROM tasks WHERE id <= ? AND state = 'pending';
			UPDATE tasks SET state = 'completed', delivered_at = created_at WHERE id <= ?`, last, last))
	}
	deliver(limit.Deliveries)
	report := s.answer("report", args{})
	wantText(t, readStatement(report.Get("statement").Str, report.Get("csv").Str).words, taskNumbered(limit.Deliveries))
	deliver(limit.Deliveries + 1)
	s.says(s.call("report", args{}), fmt.Sprintf("more than the %d deliveries", limit.Deliveries))
}

func TestAStatementHoldsPicturesUpToTheLimit(t *testing.T) {
	t.Parallel()
	onlyIfLong(t)
	s := openCapped(t)
	s.finish(s.claim(args{"title": "Cart"}), "cart.txt", "cart")
	succeeded(openStore(t, s.World).Exec(`UPDATE jobs SET steps = json_set(steps, '$[0].screenshots', json_array('a-1.jpg', 'a-end.jpg'))`))
	var picture bytes.Buffer
	orFatal(t, jpeg.Encode(&picture, image.NewGray(image.Rect(0, 0, 8, 8)), nil))
	evidence := s.Folder(fmt.Sprint(s.GafferHome, "/evidence/job-", numberIn(t, s.World, "SELECT max(id) FROM jobs")))
	evidence.Write("a-1.jpg", padded(limit.Pictures/2, picture.String()))
	for past := range 2 {
		evidence.Write("a-end.jpg", padded(limit.Pictures/2+past, picture.String()))
		report := s.answer("report", args{})
		shown := strings.Count(s.Folder("/").Read(report.Get("statement").Str), "data:image/jpeg")
		if shown != 2-past || strings.Contains(report.Raw, "no room for 1 screenshot") != (past == 1) {
			t.Errorf("%d past the limit, %d pictures are shown: %.600s", past, shown, report.Raw)
		}
	}
}
