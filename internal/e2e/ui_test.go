package e2e

import (
	"bytes"
	"fmt"
	"image/jpeg"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// The system's Python works in the sandbox too, where a version manager's may not.
const (
	python     = `env PATH="/usr/bin:$PATH" python3`
	serveFiles = python + ` -m http.server --bind 127.0.0.1 "$PORT"`
)

// openWebShop is [openShop] with an app that serves the repository's files, and a door that waits for the browser.
func openWebShop(t *testing.T, run string, settings ...string) shop {
	t.Helper()
	s := openShop(t)
	s.configure(fmt.Sprintf("[app]\nrun = %q\n%s", run, strings.Join(settings, "\n")))
	s.Door = s.CLI()
	return s
}

func (s shop) claimUI() claimed {
	return s.claim(args{"task": s.Call("enqueue_task", args{"title": "Cart", "tags": []string{"ui"}}).Str("id")})
}

func cartPage(onClick string) string {
	return `<!doctype html><title>Shop</title><button onclick="` + onClick + `">Add</button><p id=cart>Empty</p>`
}

const (
	addsItem = "cart.textContent = '1 item'"
	throws   = "basket.add()"
)

func addToCart(expected string) args {
	return args{"name": "Add to cart", "steps": []args{
		{"do": "go", "url": "/"}, {"do": "click", "role": "button", "name": "Add"}, {"do": "expect", "text": expected},
	}}
}

func playing(task claimed, scenario args) args {
	return args{"gate": "ui", "task": task.id, "scenario": scenario}
}

func TestABrokenButtonIsNotDeliveredNorIsBreakingItAgain(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openWebShop(t, serveFiles)
	cart := s.claimUI()
	cart.Write("index.html", cartPage(throws))
	wantField(t, s.commit(cart), "next", "needs a scenario")
	s.review(cart)
	s.cannotDeliver(cart, "needs a scenario")

	s.Folder(s.GafferHome).Write("config.toml", "patience = '5m'\n")
	answer := succeeded(s.Stdio(rig.Client{}).MCP.CallTool(t.Context(), &mcp.CallToolParams{Name: "run_gate", Arguments: playing(cart, addToCart("1 item"))}))
	for _, want := range []string{`"status":"failed"`, "step 2", "basket is not defined", `button \"Add\"`} {
		if text := answer.Content[0].(*mcp.TextContent).Text; !strings.Contains(text, want) {
			t.Fatalf("no %s in %s", want, text)
		}
	}
	if shot := succeeded(jpeg.DecodeConfig(bytes.NewReader(answer.Content[1].(*mcp.ImageContent).Data))); shot.Width != 1280 {
		t.Errorf("the screenshot is %d wide", shot.Width)
	}
	s.cannotDeliver(cart, "Add to cart", "basket is not defined", "001-add-to-cart-failure.jpg")

	unaware := s.claim(args{"title": "Notes"})
	s.finish(cart, "index.html", cartPage(addsItem)).Want(`gates.#(gate=="ui").status`, "passed")
	if shots, _ := filepath.Glob(filepath.Join(s.GafferHome, "evidence", "job-*", "001-add-to-cart-end.jpg")); len(shots) != 1 {
		t.Errorf("the delivery's screenshots are %q", shots)
	}
	if s.finish(unaware, "notes", "1\n").Has(`gates.#(gate=="ui")`) {
		t.Error("a feature was replayed on a base that lacks it")
	}
	s.repo.Git("merge", "--squash", cart.branch)
	s.repo.Commit("Cart")

	tidy := s.claim(args{"title": "Tidy up"})
	tidy.Write("index.html", cartPage("cart.textContent = 'Added'"))
	s.prove(tidy, "notes2")
	s.cannotDeliver(tidy, "a delivered feature has broken", "Add to cart, from "+cart.id, "step 3")

	changed := addToCart("Added")
	s.Refused("run_gate", playing(tidy, changed), "replace: true")
	changed["replace"] = true
	wantField(t, s.Call("run_gate", playing(tidy, changed)).Want("status", "passed"), "flags.0", "replaces the kept one")
	s.Call("run_gate", playing(tidy, changed)).Want("cached", "true")
	s.cannotDeliver(tidy, "qa gate is stale")
	s.review(tidy)
	wantField(t, s.Call("deliver", args{"claim": tidy.claim}), "flags.0", "Add to cart")
}

func TestAScenarioThatCannotProveAnythingIsRefused(t *testing.T) {
	t.Parallel()
	s := openWebShop(t, "exit 3")
	task := s.claimUI()
	with := func(steps ...args) args { return playing(task, args{"name": "Cart", "steps": steps}) }
	s.Refused("run_gate", with(args{"do": "go", "url": "/"}), "expects nothing")
	s.Refused("run_gate", with(args{"do": "click", "selector": "#add"}), "steps[0].selector", "A scenario looks like")
	s.Refused("run_gate", args{"gate": "checks", "task": task.id, "scenario": addToCart("1 item")}, "plays no scenario")
	s.Refused("run_gate", args{"gate": "ui", "task": task.id, "verdict": "approved"}, "no verdict")
	wantField(t, s.Call("run_gate", playing(task, addToCart("1 item"))), "why", "exited with code 3")
	wantField(t, s.Call("run_gate", playing(task, args{"name": "Add to cart", "drop": true})), "why", "needs a scenario")
}

func TestWithNoAppOnlyAPersonOpensTheUIGate(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claimUI()
	s.prove(task, "index.html")
	s.cannotDeliver(task, "no app to start")
	s.MustGaffer("approve", "acme/shop", "ui", "--task", task.id, "--waive", "it is a native app", "--yes")
	s.Call("deliver", args{"claim": task.claim}).Want(`gates.#(gate=="ui").verdict`, "waived")
}

func TestDoctorLooksForTheBrowserOfAProjectWithAnApp(t *testing.T) {
	t.Parallel()
	s := openWebShop(t, serveFiles)
	if report := s.Gaffer("doctor").String(); !strings.Contains(report, "Chrom") || strings.Contains(report, "finds no Chromium") {
		t.Errorf("doctor names no browser:\n%s", report)
	}
	s.Folder(s.GafferHome).Write("config.toml", "chromium = '~/no-browser'\n")
	if report := s.Gaffer("doctor").String(); !strings.Contains(report, "finds no Chromium") {
		t.Errorf("doctor accepts a missing browser:\n%s", report)
	}
}

func TestAPageThatHangsFailsAndLeavesNoProcess(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openWebShop(t, `echo $$ >"$HOME/pid"; exec `+serveFiles)
	task := s.claimUI()
	task.Write("index.html", cartPage("for (;;);"))
	wantField(t, s.Call("run_gate", playing(task, addToCart("1 item"))), "why", "step 2", "stopped responding")
	wantAppGone(t, s)
}

func TestAnAppThatNeverStartsLeavesNoProcess(t *testing.T) {
	t.Parallel()
	s := openWebShop(t, `echo warming up; echo $$ >"$HOME/pid"; exec sleep 600`, "start_limit = '3s'")
	result := s.Call("run_gate", playing(s.claimUI(), addToCart("1 item"))).Want("status", "failed")
	wantField(t, result, "why", "not ready within 3s")
	wantField(t, result, "why", "warming up")
	wantAppGone(t, s)
}

func wantAppGone(t *testing.T, s shop) {
	t.Helper()
	var pid int
	if succeeded(fmt.Sscan(s.Folder(s.Home).Read("pid"), &pid)); syscall.Kill(pid, 0) == nil {
		t.Errorf("the app's process %d is left", pid)
	}
}

func TestPagesReachOnlyTheAppAndListedHosts(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	listed, heard := countingServer(t)
	unlisted, reached := countingServer(t)
	s := openWebShop(t, `echo $$ >"$HOME/pid"; exec `+serveFiles, fmt.Sprintf("hosts = [%q]", listed))
	task := s.claimUI()
	task.Write("index.html", cartPage(fetching(listed)+".then(() => "+fetching(unlisted)+")"))
	result := s.Call("run_gate", playing(task, addToCart("1 item"))).Want("status", "failed")
	wantField(t, result, "why", "does not list "+unlisted)
	if heard.Load() == 0 || reached.Load() != 0 {
		t.Errorf("the listed host was reached %d times, and the other %d", heard.Load(), reached.Load())
	}
	succeeded(os.Stat(result.Str("screenshot")))
	wantAppGone(t, s)
}

func fetching(address string) string { return "fetch('http://" + address + "/', {mode: 'no-cors'})" }

// countingServer returns the address of a server, and how often it has been reached.
func countingServer(t *testing.T) (string, *atomic.Int32) {
	reached := new(atomic.Int32)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { reached.Add(1); fmt.Fprint(w, "hello") }))
	t.Cleanup(server.Close)
	return server.Listener.Addr().String(), reached
}
