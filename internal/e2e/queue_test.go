package e2e

import (
	"strings"
	"testing"
)

func (s shop) wantListed(t *testing.T, filter args, want string) {
	t.Helper()
	if got := strings.Join(s.Call("list_tasks", filter).Strs("tasks.#.id"), " "); got != want {
		t.Errorf("%v lists %q, want %q", filter, got, want)
	}
}

func TestTheQueueGoesByPriorityAgeAndDependency(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for _, priority := range []string{"low", "", " High ", "CRITICAL", "high"} {
		s.Call("enqueue_task", args{"title": "Job " + priority, "priority": priority})
	}
	waiting := s.Call("enqueue_task", args{"title": "After", "priority": "critical", "depends_on": []string{"t4"}})
	wantText(t, waiting.Str("waits"), "depends on T4")
	s.wantListed(t, nil, "T4 T6 T3 T5 T2 T1")
	s.wantListed(t, args{"ready": true}, "T4 T3 T5 T2 T1")
	s.wantListed(t, args{"ready": false}, "T6")
	s.Refused("update_task", args{"task": "T4", "depends_on": []string{"T6"}}, "T4 -> T6 -> T4")

	// A cursor keeps its place while the tasks before it go.
	cursor := s.Call("list_tasks", args{"ready": true, "limit": 2}).Want("total", "5").Str("cursor")
	first := s.claim(nil)
	s.wantListed(t, args{"ready": true, "cursor": cursor}, "T5 T2 T1")

	s.finish(first, "job", "").Want("id", "T4")
	s.wantListed(t, args{"state": "In Review"}, "T4")
	s.Refused("claim_task", args{"task": "T6"}, "yet to merge")
	s.MustGaffer("merge", "T4")
	s.Call("update_task", args{"task": "T1", "priority": "high"})
	s.wantListed(t, args{"ready": true}, "T6 T1 T3 T5 T2")
}

func TestSearchReadsEveryQueryAsWords(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("enqueue_task", args{"title": "Fix the log-in form", "description": "Users can't pay OR leave"})
	s.Call("enqueue_task", args{"title": "Café menu", "acceptance": []string{"Prices <b>near</b> dishes", "Меню открывается"}})
	for query, want := range map[string]string{
		"LOG-IN": "T1", "fix form": "T1", "can't": "T1", "cafe": "T2", "dish": "T2", "меню": "T2", "fix menu": "",
		"OR": "T1", "form OR menu": "", "NEAR": "T2", "-form": "T1", `"form`: "T1", "title:menu": "", "(menu*": "T2",
		"*": "", `"`: "", "%": "", "'; DROP TABLE tasks; --": "", " ": "T1 T2",
	} {
		s.wantListed(t, args{"query": query}, want)
	}
	s.Call("update_task", args{"task": "T1", "title": "Mend the door"})
	s.wantListed(t, args{"query": "form"}, "")
	s.wantListed(t, args{"query": "door", "state": "pending"}, "T1")
}

func TestAKeyNamesOneTaskOfItsProject(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("enqueue_task", args{"title": "Cart", "key": "ENG-12"}).Want("id", "T1")
	s.Call("enqueue_task", args{"title": "Cart again", "key": "eng-12"}).Want("id", "T1")
	s.Call("get_task", args{"task": "ENG-12"}).Want("title", "Cart")

	s.Call("onboard_client", args{"client": "globex"})
	s.Call("enqueue_task", args{"project": "globex", "title": "Tea", "key": "ENG-12"}).Want("id", "T2")
	s.Refused("get_task", args{"task": "ENG-12"}, "several projects")
	s.Call("get_task", args{"task": "ENG-12", "project": "globex"}).Want("id", "T2")
	s.In(s.repo.Path).CLI().Call("get_task", args{"task": "ENG-12"}).Want("id", "T1")
	s.Refused("get_task", args{"task": "T1", "project": "globex"}, "not in globex/globex")
	s.Refused("enqueue_task", args{"project": "globex", "title": "Milk", "depends_on": []string{"T1"}}, "no other task of globex/globex")
}
