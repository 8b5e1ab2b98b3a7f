package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// dashboardTab is a real Chromium that has logged in to the dashboard.
type dashboardTab struct {
	ctx context.Context //nolint:containedctx // chromedp keeps the tab in it
	t   *testing.T
	// The pages are under origin + room.
	origin, room string
}

func openDashboard(t *testing.T, link string) dashboardTab {
	t.Helper()
	scratch := rig.New(t).Home
	ctx, timeout := context.WithTimeout(context.Background(), 8*time.Minute)
	ctx, kill := chromedp.NewExecAllocator(ctx, append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.NoInheritEnv, chromedp.Env("PATH="+os.Getenv("PATH"), "HOME="+scratch), chromedp.DisableGPU,
		chromedp.Flag("no-sandbox", os.Geteuid() == 0), chromedp.StartTimeout(3*time.Minute),
		chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"),
	)...)
	ctx, disconnect := chromedp.NewContext(ctx)
	t.Cleanup(func() { disconnect(); kill(); timeout() })
	tab := dashboardTab{ctx: ctx, t: t}
	tab.do(chromedp.Navigate(link))
	tab.origin, tab.room = tab.eval("location.origin"), strings.TrimSuffix(tab.eval("location.pathname"), "/")
	return tab
}

func (tab dashboardTab) do(steps ...chromedp.Action[chromedp.Void]) {
	tab.t.Helper()
	if err := chromedp.Do(tab.ctx, steps...); err != nil {
		tab.t.Fatal(err)
	}
}

func (tab dashboardTab) visit(path string) {
	tab.t.Helper()
	tab.do(chromedp.Navigate(tab.origin + tab.room + path))
}

// eval returns the value of a script, as text.
func (tab dashboardTab) eval(script string) string {
	tab.t.Helper()
	value, err := chromedp.Run(tab.ctx, chromedp.Evaluate[string]("Promise.resolve("+script+").then(String)", chromedp.EvalAwaitPromise))
	if err != nil {
		tab.t.Fatalf("%s: %v", script, err)
	}
	return value
}

func (tab dashboardTab) want(script, want string) {
	tab.t.Helper()
	if got := tab.eval(script); got != want {
		tab.t.Errorf("%s is %q, want %q", script, got, want)
	}
}

// shows waits until a visible element has the text.
func (tab dashboardTab) shows(selector, text string) {
	tab.t.Helper()
	script := fmt.Sprintf("[...document.querySelectorAll(%q)].some(e => e.checkVisibility() && e.textContent.includes(%q))", selector, text)
	if !comesTrue(90*time.Second, func() bool { return tab.eval(script) == "true" }) {
		tab.t.Fatalf("%s never showed %q:\n%s", selector, text, tab.eval("document.body.innerText"))
	}
}

// press clicks the button with a label, inside the element with an id.
func (tab dashboardTab) press(within, label string) {
	tab.t.Helper()
	tab.shows(fmt.Sprintf("[id=%q] button", within), label)
	tab.do(chromedp.Click(fmt.Sprintf("//*[@id=%q]//button[.=%q]", within, label)))
}

// audit holds the page to axe-core, and to the window's width, on a desktop in
// the light and a phone in the dark. With GAFFER_SCREENSHOTS set to a folder,
// it does all four and leaves pictures there.
func (tab dashboardTab) audit(name string) {
	tab.t.Helper()
	axe, err := os.ReadFile(rig.Installed(tab.t, "axe.js"))
	if err == nil {
		_, err = chromedp.Run(tab.ctx, chromedp.Evaluate[bool](string(axe)+";true"))
	}
	if err != nil {
		tab.t.Fatal(err)
	}
	folder := os.Getenv("GAFFER_SCREENSHOTS")
	for i, look := range []struct {
		width int64
		theme string
	}{{375, "dark"}, {1280, "light"}, {375, "light"}, {1280, "dark"}} {
		if i >= 2 && folder == "" {
			break
		}
		tab.do(chromedp.EmulateViewport(look.width, 800))
		media := emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: look.theme}}}
		if _, err := chromedp.Call(tab.ctx, emulation.SetEmulatedMedia, media); err != nil {
			tab.t.Fatal(err)
		}
		at := fmt.Sprintf("%s-%d-%s", name, look.width, look.theme)
		if faults := tab.eval(`axe.run({preload: false, resultTypes: ["violations"]}).then(result => result.violations
			.filter(v => ["serious", "critical"].includes(v.impact)).flatMap(v => v.nodes.map(n => n.html + "\n" + n.failureSummary))
			.concat(document.documentElement.scrollWidth > innerWidth ? ["it is wider than the window"] : []).join("\n"))`); faults != "" {
			tab.t.Errorf("%s: %s", at, faults)
		}
		if folder != "" {
			picture, err := chromedp.Run(tab.ctx, chromedp.FullScreenshot(100))
			if err != nil || os.WriteFile(filepath.Join(folder, at+".png"), picture, 0o600) != nil {
				tab.t.Fatalf("cannot save %s in %s: %v", at, folder, err)
			}
		}
	}
}
