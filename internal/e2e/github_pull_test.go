package e2e

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/github"
)

func TestADeliveryBecomesAPullRequestWithItsProof(t *testing.T) {
	h := openHosted(t)
	task := h.claim(args{"title": "Add the cart for @everyone, fixes #7"})
	delivered := h.finish(task, "cart.txt", "cart")
	h.says(delivered.Str("next"), "pull request in acme-inc/shop")

	pull := h.onlyPull()
	if pull.Head != delivered.Str("sha") || pull.Base != "main" || pull.Title != task.title {
		t.Fatalf("the pull request is %+v", pull)
	}
	tree := h.origin.Git("rev-parse", pull.Head+"^{tree}")
	h.says(pull.Body, "tried it", "test ! -e broken", tree[:12], "self-reported")
	h.omits(pull.Body, "@everyone", "#7")
	h.says(fmt.Sprint(h.origin.Statuses(pull.Head)), "{gaffer/checks success Passed}", "{gaffer/qa success Approved (self-reported)}")

	h.says(h.task(task.id).Want("pull_request", pull.URL).Str("next"), pull.URL)
	h.says(h.status(), pull.URL)
	h.omits(h.status(), "gaffer merge")
	h.Call("deliver", args{"claim": task.claim})
	h.onlyPull()
}

func TestAWaiverShowsInThePullRequestAndItsStatus(t *testing.T) {
	h := openHosted(t)
	task := h.claim(args{"title": "Add the cart"})
	task.Write("cart.txt", "cart")
	h.commit(task)
	h.MustGaffer("approve", "acme/shop", "qa", "--task", task.id, "--waive", "the demo is in an hour", "--yes")
	h.Call("deliver", args{"claim": task.claim})

	pull := h.onlyPull()
	h.says(pull.Body, "QA waived", "the demo is in an hour")
	h.says(fmt.Sprint(h.origin.Statuses(pull.Head)), "gaffer/qa success Waived by a person")
}

func TestAConfidentialRecordIsNeverPublished(t *testing.T) {
	for place, delivery := range map[string][2]string{"title": {"Copy the cart of Globex", ""}, "summary": {"Add the cart", "As we did for Globex"}} {
		t.Run(place, func(t *testing.T) {
			h := openHosted(t)
			task := h.claim(args{"title": delivery[0]})
			task.Write("cart.txt", "cart")
			h.Call("commit", args{"claim": task.claim, "message": "Add the cart"})
			h.review(task)
			h.Call("onboard_client", args{"client": "globex"})
			h.Call("deliver", args{"claim": task.claim, "summary": delivery[1]})

			h.says(h.Call("status", args{"project": "acme/shop"}).Text, "must not leave the machine", "the "+place+" of T1")
			h.wantBranches("main")
			h.omits(strings.ToLower(fmt.Sprint(h.hub.Faults.Requests(""))), "globex")
		})
	}
}

func TestAMergeByAnyMethodCompletesTheTaskAndFreesItsDependant(t *testing.T) {
	for _, method := range []string{"merge", "squash", "rebase"} {
		t.Run(method, func(t *testing.T) {
			h := openHosted(t)
			first := h.ship("Add the cart")
			second := h.Call("enqueue_task", args{"title": "Add the checkout", "depends_on": []string{first.id}}).Str("id")
			h.origin.Commit("main", "news.txt", "meanwhile")
			h.origin.Merge(1, method)
			// After this edit, no comparison of trees shows that the task is in main.
			h.origin.Commit("main", first.id+".txt", "edited since")
			h.sync()

			h.task(first.id).Want("state", "completed").Want("merged", "true")
			h.says(h.claim(args{"task": second}).Read(first.id+".txt"), "edited since")
		})
	}
}

func TestAPullRequestClosedUnmergedIsReported(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	h.origin.Close(1)
	h.sync()
	h.says(h.status(), h.onlyPull().URL+" was closed without a merge")
	h.task(task.id).Want("state", "in_review")

	h.origin.Reopen(1)
	h.origin.Merge(1, "squash")
	h.sync()
	h.task(task.id).Want("state", "completed")
	h.onlyPull()
}

func TestWorkDeliveredAfterItsPullRequestEndedGetsAnother(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	h.origin.Review(1, github.Reviewer, "CHANGES_REQUESTED", "Name the total.")
	h.sync()
	again := h.claim(args{"task": task.id})
	h.origin.Merge(1, "squash")
	sha := h.finish(again, "total.txt", "total").Str("sha")

	h.task(task.id).Want("state", "in_review")
	if pulls := h.origin.Pulls(); len(pulls) != 2 || pulls[1].Head != sha {
		t.Fatalf("the pull requests are %+v; the outbox says: %s", pulls, h.sync())
	}
}

func (h hosted) planTwo() {
	h.Call("plan_sprint", args{"goal": "Sell things", "tasks": []args{{"key": "a", "title": "Add the cart"}, {"key": "b", "title": "Add the checkout"}}})
}

func TestASprintHasOnePullRequestThatGrows(t *testing.T) {
	h := openHosted(t)
	h.planTwo()
	h.finish(h.claim(nil), "cart.txt", "cart")
	sha := h.finish(h.claim(nil), "checkout.txt", "checkout").Str("sha")

	pull := h.onlyPull()
	if pull.Head != sha || pull.Title != "sprint-001: Sell things" {
		t.Fatalf("the pull request is %+v", pull)
	}
	h.wantBranches("feat/sprint-001", "main")
	h.says(pull.Body, "### T1: Add the cart", "### T2: Add the checkout")
	h.says(fmt.Sprint(h.origin.Statuses(sha)), "Approved (self-reported) for 2 of 2 tasks")
	h.says(h.Call("close_sprint", args{"retro": "It went well."}).Str("next"), pull.URL)

	h.origin.Merge(1, "squash")
	h.origin.Commit("main", "cart.txt", "edited since")
	h.sync()
	h.task("T1").Want("merged", "true")
	h.task("T2").Want("merged", "true")
}

func TestAMergeTakesOnlyWhatThePullRequestHeld(t *testing.T) {
	h := openHosted(t)
	h.planTwo()
	h.finish(h.claim(nil), "cart.txt", "cart")
	offline := h.with("GITHUB_TOKEN=")
	offline.finish(offline.claim(nil), "checkout.txt", "checkout")
	h.origin.Merge(1, "squash")
	h.sync()

	h.task("T1").Want("merged", "true")
	pulls := h.origin.Pulls()
	if h.task("T2").Has("merged") || len(pulls) != 2 {
		t.Fatalf("T2 is %s, and the pull requests are %+v", h.task("T2").Text, pulls)
	}
	h.says(pulls[1].Body, "T2: Add the checkout")
	h.omits(pulls[1].Body, "T1")
}

func TestALongRecordFitsGitHub(t *testing.T) {
	h := openHosted(t)
	var criteria []string
	var answers []args
	for i := range 50 {
		criteria = append(criteria, fmt.Sprint(i, strings.Repeat(" works", 150)))
		answers = append(answers, args{"criterion": criteria[i], "met": true, "evidence": strings.Repeat("saw it ", 140)})
	}
	task := h.claim(args{"title": strings.Repeat("Add it ", 42), "acceptance": criteria})
	task.Write("cart.txt", "cart")
	h.commit(task)
	h.Call("run_gate", args{"gate": "qa", "task": task.id, "verdict": "approved", "criteria": answers})
	h.Call("deliver", args{"claim": task.claim})
	h.says(h.onlyPull().Body, "too long for GitHub")
}

func TestASprintThatGoesOnAfterASquashShowsOnlyItsNewWork(t *testing.T) {
	h := openHosted(t)
	h.planTwo()
	h.finish(h.claim(nil), "cart.txt", "cart")
	h.origin.Merge(1, "squash")
	h.origin.Commit("main", "cart.txt", "edited since")
	h.sync()
	sha := h.finish(h.claim(nil), "checkout.txt", "checkout").Str("sha")

	if pulls, shown := h.origin.Pulls(), h.origin.Git("diff", "--name-only", "main..."+sha); len(pulls) != 2 || shown != "checkout.txt" {
		t.Fatalf("the pull requests are %+v, and the last shows %q", pulls, shown)
	}
}

func TestCancellingATaskClosesItsPullRequestAndSaysWhy(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	h.hub.Faults.Fail("PATCH", fault.LostAnswer, 1)
	h.Call("update_task", args{"task": task.id, "action": "cancel"})
	h.says(h.sync("--retry"), "Nothing is waiting")
	if pull := h.onlyPull(); pull.State != "closed" || strings.Count(pull.Body, "T1 was cancelled") != 1 {
		t.Fatalf("the pull request is %+v", pull)
	}
	h.wantBranches("main", task.branch)
	h.omits(h.status(), "closed without a merge")

	h.Call("update_task", args{"task": task.id, "action": "retry"})
	h.finish(h.claim(nil), "more.txt", "more")
	if pulls := h.origin.Pulls(); len(pulls) != 2 || pulls[1].State != "open" {
		t.Fatalf("after a retry the pull requests are %+v", pulls)
	}
}
