package e2e

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
)

func TestDependantsFollowTheirNeedAndKeepTheirOtherReasons(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("enqueue_task", args{"title": "Hub"})
	s.Call("enqueue_task", args{"title": "Other"})
	s.Call("enqueue_task", args{"title": "Plain", "depends_on": []string{"T1"}})
	s.Call("enqueue_task", args{"title": "Both", "depends_on": []string{"T1", "T2"}})
	s.Call("enqueue_task", args{"title": "Held", "depends_on": []string{"T1"}, "until": "2099-01-01"})
	wantReasons := func(plain, both string) {
		t.Helper()
		for task, want := range map[string]string{"T3": plain, "T4": both, "T5": "held until"} {
			if got := s.Call("get_task", args{"task": task}); want != "" {
				wantText(t, got.Str("waits"), want)
			} else if got.Has("waits") {
				t.Errorf("%s still waits: %s", task, got.Str("waits"))
			}
		}
	}

	s.Call("update_task", args{"task": "T1", "action": "cancel"})
	wantReasons("T1, which was cancelled", "T1, which was cancelled")
	s.Call("update_task", args{"task": "T1", "action": "retry"})
	wantReasons("T1, which is not delivered", "T1, which is not delivered")
	s.finish(s.claim(args{"task": "T1"}), "hub", "1\n")
	wantReasons("T1, which a person has yet to merge", "T1, which a person has yet to merge")
	s.MustGaffer("merge", "T1")
	wantReasons("", "T2, which is not delivered")
	s.Call("update_task", args{"task": "T1", "action": "reopen"})
	wantReasons("T1, which is not delivered", "T1, which is not delivered")
}

func TestASquashIsSoughtOnlyAmongDeliveriesWhoseFilesHaveChanged(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	var tasks []claimed
	for i := range 3 {
		tasks = append(tasks, s.claim(args{"title": fmt.Sprint("Page ", i)}))
		s.finish(tasks[i], fmt.Sprint(":page ", i), "1\n")
	}
	s.repo.Git("merge", "--squash", tasks[1].branch)
	s.repo.Commit("Squash")

	s.With("GIT_TRACE="+filepath.Join(s.Home, "trace")).CLI().Call("status", nil)
	if trials := strings.Count(s.Folder(s.Home).Read("trace"), "git merge-tree"); trials != 1 {
		t.Errorf("gaffer tried %d merges, want 1", trials)
	}
	s.wantListed(t, args{"state": "completed"}, tasks[1].id)
}

func TestALogIsReadFromAnyOffset(t *testing.T) {
	t.Parallel()
	s := openShop(t, "seq 20000")
	task := s.claim(args{"title": "Count"})
	from := func(offset int) args { return args{"task": task.id, "show": "log", "offset": offset} }
	if rest := s.Call("get_task", from(9)).Want("log", "has run for this task)"); rest.Has("offset") {
		t.Errorf("there is said to be more: %s", rest.Text)
	}

	s.Call("run_gate", args{"gate": "checks", "task": task.id}).Want("status", "passed")
	start := s.Call("get_task", from(0)).Str("log")
	for _, offset := range []int{7, 1000} { // within the heading, and after it
		if !strings.HasPrefix(s.Call("get_task", from(offset)).Str("log"), start[offset:offset+100]) {
			t.Errorf("the log from %d does not go on from its start", offset)
		}
	}
	s.Refused("get_task", from(-1), "outside the text")
	s.Refused("get_task", from(1<<30), "outside the text")

	s.Run(s.Command("rm", "-r", s.GafferHome+"/runs"))
	s.Refused("get_task", from(0), "no longer kept")
}

func TestALongHistoryIsPagedWholeAndGivenNoFalseSize(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.Call("enqueue_task", args{"title": "Cart"}).Str("id")
	const notes, length = 5, 9_000
	for range notes {
		s.Call("update_task", args{"task": task, "note": strings.Repeat("#", length)})
	}
	page := s.Call("get_task", args{"task": task, "show": "history"})
	if strings.Contains(page.Str("next"), "in all") {
		t.Errorf("the first page knows the size of all: %s", page.Str("next"))
	}
	var history strings.Builder
	history.WriteString(page.Str("history"))
	for page.Has("offset") {
		page = s.Call("get_task", args{"task": task, "show": "history", "offset": page.Int("offset")})
		history.WriteString(page.Str("history"))
	}
	if got := strings.Count(history.String(), "#"); got != notes*length {
		t.Errorf("the pages hold %d of the notes' %d characters", got, notes*length)
	}
	s.Refused("get_task", args{"task": task, "show": "history", "offset": history.Len() + 1}, "outside the text")
}
