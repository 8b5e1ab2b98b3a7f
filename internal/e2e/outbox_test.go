package e2e

import (
	"fmt"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

const openPull = "POST /api/v3/repos/acme-inc/shop/pulls"

func TestAFailureAfterAGoodPushKeepsTheWorkAndOpensOnePullRequest(t *testing.T) {
	h := openHosted(t)
	h.hub.Faults.Fail(openPull, fault.ServerError, fault.Always)
	task := h.ship("Add the cart")
	h.await("three tries", func() bool { h.sync(); return h.hub.Faults.Count(openPull) >= 3 })
	h.wantBranches("main", task.branch)
	h.says(task.Read(task.id+".txt"), "Add the cart")
	h.says(h.status(), "gaffer keeps trying", "500")

	h.hub.Faults.Heal()
	h.says(h.sync("--retry"), "Nothing is waiting")
	h.onlyPull()
}

func TestAnAnswerThatNeverComesMakesNoSecondPullRequest(t *testing.T) {
	h := openHosted(t)
	task := h.claim(args{"title": "Add the cart"})
	h.setTimes(`poll = "1ms"`, `patience = "1s"`)
	h.hub.Faults.Fail(openPull, fault.TimeOut, 1)
	h.finish(task, "cart.txt", "cart")
	h.origin.Merge(1, "squash")
	h.origin.Commit("main", "cart.txt", "edited since")

	h.await("the merge", func() bool { return h.task(task.id).Str("state") == "completed" })
	h.onlyPull()
}

func TestASilentServiceDelaysNoCallAndAKilledSenderLosesNothing(t *testing.T) {
	h := openHosted(t)
	window := h.Stdio(rig.Client{})
	h.Door = window.Door
	stuck := h.hub.Faults.Fail(openPull, fault.TimeOut, 1)
	task := h.ship("Add the cart")
	<-stuck
	requests := h.hub.Faults.Count("")
	h.ship("Add the checkout")
	if h.hub.Faults.Count("") != requests {
		t.Fatal("the second delivery did not end before the first request gave up")
	}

	if err := window.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	h.Door = h.CLI()
	h.sync()
	if pulls := h.origin.Pulls(); len(pulls) != 2 || h.task(task.id).Str("pull_request") != pulls[0].URL {
		t.Fatalf("the pull requests are %+v", pulls)
	}
}

func TestEachFormOfRateLimitRestsTheAccount(t *testing.T) {
	h := openHosted(t)
	task := h.claim(args{"title": "Add the cart"})
	h.hub.Faults.Fail(openPull, fault.RateLimit, 4)
	h.finish(task, "cart.txt", "cart")
	h.says(h.sync("--retry"), "rate limit")

	h.Stdio(rig.Client{})
	h.await("the pull request", func() bool { return len(h.origin.Pulls()) == 1 })
	if early := h.hub.Early(); early != 0 {
		t.Fatalf("%d requests came before a limit had ended", early)
	}
}

func TestAPermanentFailureIsTriedOnceShownAndRetried(t *testing.T) {
	const wrong = "an-expired-token"
	h := openHosted(t).with("GITHUB_TOKEN=" + wrong)
	h.ship("Add the cart")
	h.sync()
	h.says(h.status(), "github refused the update of T1", "Bad credentials", "gaffer connect github")
	if n := h.hub.Faults.Count(""); n != 1 {
		t.Fatalf("GitHub got %d requests, want 1", n)
	}
	doctor := h.Gaffer("doctor").Stdout
	h.says(doctor, "FAIL  acme/shop github")
	h.omits(doctor+h.status(), wrong)

	h = h.with("GITHUB_TOKEN=" + github.Token)
	h.sync("--retry")
	h.onlyPull()
	h.omits(h.status(), "refused")
}

func TestAPollThatIsRefusedIsShownUntilOneSucceeds(t *testing.T) {
	h := openHosted(t)
	h.ship("Add the cart")
	h.hub.Forbid("/reviews")
	h.says(h.sync(), "cannot read the reviews", "403")
	h.says(h.status(), "cannot get news from github")

	h.hub.Forbid()
	h.says(h.sync("--retry"), "Nothing is waiting")
}

func TestAProjectThatBecomesLinkedCatchesUp(t *testing.T) {
	h := openHosted(t, "GITHUB_TOKEN=")
	h.ship("Add the cart")
	h.Stdio(rig.Client{})
	h.Folder(h.GafferHome).Write(".env", "\uFEFF# from the password manager\r\nexport GITHUB_TOKEN = \""+github.Token+"\"\r\n")
	h.await("the pull request", func() bool { return len(h.origin.Pulls()) == 1 })
}

func TestWorkMergedByHandBeforeTheLinkGetsNoPullRequest(t *testing.T) {
	h := openHosted(t, "GITHUB_TOKEN=")
	task := h.ship("Add the cart")
	h.repo.Git("push", h.origin.Dir, task.branch+":main")

	h.says(h.with("GITHUB_TOKEN="+github.Token).sync(), "Nothing is waiting")
	h.wantBranches("main")
	h.task(task.id).Want("state", "completed")
}

func TestManyWindowsSendEachUpdateOnce(t *testing.T) {
	h := openHosted(t)
	h.setTimes(`poll = "50ms"`)
	for range 3 {
		h.Door = h.Stdio(rig.Client{}).Door
	}
	for i := range 3 {
		h.ship(fmt.Sprint("Add page ", i))
	}
	h.says(h.sync(), "Nothing is waiting")
	if opened, statuses := h.hub.Faults.Count(openPull), h.hub.Faults.Count("gaffer/qa"); opened != 3 || statuses != 3 {
		t.Fatalf("3 deliveries made %d requests to open and %d for the qa status", opened, statuses)
	}
}

func TestAClientsOwnTokenComesFirstAndStaysOutOfChecks(t *testing.T) {
	h := openHosted(t, "GITHUB_TOKEN=the-global-token")
	home := h.Folder(h.GafferHome)
	home.Write("secrets/clients/acme.env", "GITHUB_TOKEN="+github.Token)
	h.configure("[[checks]]\nrun = '! env | grep TOKEN'")
	h.ship("Add the cart")
	h.onlyPull()

	home.Write(".env", "SLACK_CHANNEL=general\nmy token is "+github.Token+"\n")
	out := h.Gaffer("call", "status")
	h.says(out.Stderr, ".env line 2 is not NAME=value")
	if h.omits(out.String(), github.Token); out.Code != 0 {
		t.Fatalf("a broken .env stopped a call: %s", out)
	}
}
