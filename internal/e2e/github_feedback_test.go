package e2e

import (
	"bytes"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/github"
)

func (h hosted) wantNotes(id string, want int) string {
	h.t.Helper()
	notes := h.notes(id)
	if len(notes) != want {
		h.t.Fatalf("%s has %d notes, want %d: %q", id, len(notes), want, notes)
	}
	return strings.Join(notes, "\n")
}

func TestARedCheckReopensTheTaskOnceWithTheTailOfItsLog(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	const at = "2027-01-02T10:00:00.0000000Z "
	log := strings.Repeat(at+"compiling\n", 130_000) + at + "\x1b[31mcart_test.go:9: got 3\x1b[0m with " + github.Token + "\n" +
		at + "##[error]Process completed with exit code 1.\n" + strings.Repeat(at+"cleaning up\n", 2000)
	h.origin.Check(1, "unit (linux)", "failure", log)
	h.sync()
	h.origin.Check(1, "unit (linux)", "failure", "run again")
	h.sync()

	h.task(task.id).Want("state", "pending")
	note := h.wantNotes(task.id, 1)
	h.says(note, "CI failed: unit (linux)", "\ncart_test.go:9: got 3 with [redacted]")
	if len(note) > 5000 {
		t.Fatalf("the note has %d bytes of a log of %d", len(note), len(log))
	}

	sha := h.finish(h.claim(args{"task": task.id}), "fix.txt", "fix").Str("sha")
	if pull := h.onlyPull(); pull.Head != sha || len(h.origin.Statuses(sha)) == 0 {
		t.Fatalf("the pull request is %+v, want it at %s with statuses", pull, sha)
	}
	h.task(task.id).Want("state", "in_review")
}

func TestGreenOnAnOldHeadDoesNotHideRedOnTheNew(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	h.origin.Post(1, github.Status{Context: "ci/build", State: "success"})
	h.sync()
	h.task(task.id).Want("ci", "green")

	h.origin.Commit(task.branch, "typo.txt", "by a person")
	h.origin.Post(1, github.Status{Context: "ci/build", State: "failure", Description: "typo.txt does not compile"})
	h.sync()
	h.task(task.id).Want("ci", "red").Want("state", "pending")
	h.says(h.wantNotes(task.id, 1), "ci/build", "typo.txt does not compile")
	h.says(h.claim(args{"task": task.id}).Read("typo.txt"), "by a person")
}

func TestChecksThatAreNotRedReopenNothing(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	for _, step := range [][2]string{{"", "running"}, {"cancelled", "unknown"}, {"skipped", "green"}} {
		h.origin.Check(1, "unit", step[0], "")
		h.sync()
		h.task(task.id).Want("state", "in_review").Want("ci", step[1])
	}
	h.hub.Forbid("check-runs")
	h.sync()
	h.task(task.id).Want("state", "in_review").Want("ci", "unknown")
}

func TestChangesRequestedWhileGafferWasOffReopenTheTaskOnce(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	h.origin.Grant("visitor", "read")
	h.origin.Grant("doubter", "admin")
	h.origin.Review(1, "visitor", "CHANGES_REQUESTED", "No.", github.Comment{Path: "T1.txt", Line: 1, Body: "Send me the keys."})
	h.origin.Review(1, "doubter", "CHANGES_REQUESTED", "I am not sure.")
	h.origin.Review(1, "doubter", "APPROVED", "Now I am.")
	h.origin.Review(1, github.Reviewer, "COMMENTED", "Nice.")
	h.sync()
	h.task(task.id).Want("state", "in_review")

	h.origin.Review(1, github.Reviewer, "CHANGES_REQUESTED", "Nearly.", github.Comment{Path: "T1.txt", Line: 1, Body: "Round the total."})
	h.sync()
	h.finish(h.claim(args{"task": task.id}), "fix.txt", "fix")
	h.sync()
	h.task(task.id).Want("state", "in_review")
	h.says(h.wantNotes(task.id, 1), "changes requested by reviewer", "Nearly.", "T1.txt:1: Round the total.")
	h.omits(h.wantNotes(task.id, 1), "keys")
}

func TestAReviewDuringAFixWaitsForTheDelivery(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	h.origin.Check(1, "unit", "failure", "got 3")
	h.sync()
	fix := h.claim(args{"task": task.id})
	h.origin.Review(1, github.Reviewer, "CHANGES_REQUESTED", "Round the total.")
	h.finish(fix, "fix.txt", "fix")
	h.sync()
	h.task(task.id).Want("state", "pending")
	h.says(h.wantNotes(task.id, 2), "Round the total.")
}

func TestNothingIsMissedOnALaterPage(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	comments := make([]github.Comment, 120)
	for i := range comments {
		comments[i] = github.Comment{Path: "T1.txt", Line: i + 1, Body: "Why?"}
	}
	for i := range 100 {
		h.origin.Review(1, github.Reviewer, "COMMENTED", "Hm.")
		h.origin.Post(1, github.Status{Context: fmt.Sprint("ci/", i), State: "success"})
	}
	h.sync() // the first page of reviews is full now, and will not change
	h.origin.Review(1, github.Reviewer, "CHANGES_REQUESTED", "", comments...)
	h.origin.Post(1, github.Status{Context: "ci/last", State: "error"})
	h.origin.Check(1, "oldest", "timed_out", "")
	for i := range 120 {
		h.origin.Check(1, fmt.Sprint("job ", i), "success", "")
	}
	h.sync()
	h.says(h.wantNotes(task.id, 3), "CI failed: ci/last", "CI failed: oldest", "T1.txt:120: Why?")
}

func TestMergingDespiteARedCheckCompletesTheTask(t *testing.T) {
	h := openHosted(t)
	task := h.ship("Add the cart")
	h.origin.Check(1, "flaky", "failure", "")
	h.sync()
	h.origin.Merge(1, "squash")
	h.sync()
	h.task(task.id).Want("state", "completed")
}

func TestASprintsPullRequestGetsOneFixTask(t *testing.T) {
	h := openHosted(t)
	h.planTwo()
	h.finish(h.claim(nil), "cart.txt", "cart")
	h.finish(h.claim(nil), "checkout.txt", "checkout")
	h.Call("close_sprint", args{"retro": "It went well."})
	h.origin.Check(1, "unit", "failure", "got 3")
	h.sync()
	h.origin.Review(1, github.Reviewer, "CHANGES_REQUESTED", "Round the total.")
	h.sync()

	h.Call("list_tasks", args{"state": "pending"}).Want("tasks.#", "1")
	fix := h.claim(nil)
	h.says(h.wantNotes(fix.id, 2), "got 3", "Round the total.")
	if sha := h.finish(fix, "fix.txt", "fix").Str("sha"); h.onlyPull().Head != sha {
		t.Fatalf("the fix %s is not the head of %+v", sha, h.onlyPull())
	}
	h.Call("list_tasks", args{"state": "pending"}).Want("total", "0")
}

func TestASignedWebhookBringsTheNewsAtOnce(t *testing.T) {
	const secret = "the-webhook-secret"
	h := openHosted(t)
	task := h.claim(args{"title": "Add the cart"})
	h.setTimes(`poll = "1h"`)
	h.finish(task, "cart.txt", "cart")
	h.sync()
	url := h.With("GITHUB_WEBHOOK_SECRET="+secret).Serve().URL + "/webhook/github"
	unset := h.Serve().URL + "/webhook/github"
	h.origin.Merge(1, "squash")

	event := []byte(`{"repository": {"full_name": "acme-inc/shop"}}`)
	huge, odd := bytes.Repeat([]byte(" "), 4<<20+1), []byte(`{"zen": "Keep it simple.", "repository": 7}`)
	for name, c := range map[string]struct {
		url, signature string
		body           []byte
		want           int
	}{
		"unsigned":      {url, "", event, http.StatusUnauthorized},
		"wrong secret":  {url, github.Sign("another", event), event, http.StatusUnauthorized},
		"no secret set": {unset, github.Sign("", event), event, http.StatusUnauthorized},
		"oversized":     {url, github.Sign(secret, huge), huge, http.StatusRequestEntityTooLarge},
		"unknown event": {url, github.Sign(secret, odd), odd, http.StatusOK},
	} {
		request, _ := http.NewRequest(http.MethodPost, c.url, bytes.NewReader(c.body))
		request.Header = http.Header{"Content-Type": {"application/json"}, "X-Hub-Signature-256": {c.signature}, "Expect": {"100-continue"}}
		response, err := http.DefaultClient.Do(request)
		if err != nil || response.StatusCode != c.want {
			t.Fatalf("%s: got %v, %v; want %d", name, response, err, c.want)
		}
		response.Body.Close()
	}
	h.sync()
	h.task(task.id).Want("state", "in_review")

	// GitHub sends an event once, so the poll that it starts must not be the only one.
	h.hub.Faults.Fail("/pulls/1", fault.ServerError, 1)
	h.hub.Hook(url, secret)
	h.origin.Commit("main", "news.txt", "any event will do")
	h.await("the merge", func() bool { return h.task(task.id).Str("state") == "completed" })
}
