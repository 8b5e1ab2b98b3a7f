package browser

import (
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	devtools "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// openLimit is for the browser's own work on a new tab, which no page can slow.
const openLimit = time.Minute

var errHung = errors.New("the page stopped responding")

// tab is a page in a browser context of its own.
type tab struct {
	*chromedp.Target
	close     func()
	watch     *watch
	origin    string
	stepLimit time.Duration
	// patience is how long the present step waits.
	patience time.Duration
}

func openTab(ctx context.Context, size string, f *fence, stepLimit time.Duration) (*tab, error) {
	t := &tab{watch: newWatch(f), origin: f.origin(), stepLimit: stepLimit, patience: openLimit}
	ctx, t.close = chromedp.NewContext(ctx,
		chromedp.WithNewBrowserContext(), chromedp.WithListener(t.watch.hear), chromedp.WithChildTargets(t.watchChild))
	defer time.AfterFunc(openLimit, t.close).Stop()
	if err := t.prepare(ctx, size == "phone"); err != nil {
		t.close()
		return nil, err
	}
	return t, nil
}

func (t *tab) prepare(ctx context.Context, phone bool) error {
	screen := emulation.SetDeviceMetricsOverrideParams{Width: 1280, Height: 800, DeviceScaleFactor: 1}
	if phone {
		screen.Width, screen.Height, screen.Mobile = 390, 844, true
	}
	if _, err := chromedp.Call(ctx, emulation.SetDeviceMetricsOverride, screen); err != nil {
		return err
	}
	c := chromedp.FromContext(ctx)
	t.Target = c.Target
	dialogs := cdp.Events(ctx, t, page.JavascriptDialogOpening)
	go func() {
		for dialog := range dialogs {
			// If this fails, the dialog has gone or the step reports a hung page.
			_ = send(ctx, t.Target, page.HandleJavaScriptDialog, page.HandleJavaScriptDialogParams{Accept: true, PromptText: dialog.DefaultPrompt})
		}
	}()
	return errors.Join(
		send(ctx, t, emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: phone}),
		// A pop-up must not send the page to the background, where it stops drawing.
		send(ctx, t, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true}),
		send(ctx, c.Browser, devtools.SetDownloadBehavior, devtools.SetDownloadBehaviorParams{Behavior: "deny", BrowserContextID: c.BrowserContextID}),
	)
}

// watchChild follows a worker, or a frame from another site, from before it runs.
func (t *tab) watchChild(ctx context.Context, child *chromedp.Target, info *target.Info) error {
	relay(ctx, child, runtime.ExceptionThrown, t.watch)
	relay(ctx, child, network.RequestWillBeSent, t.watch)
	relay(ctx, child, network.ResponseReceived, t.watch)
	relay(ctx, child, network.LoadingFailed, t.watch)
	relay(ctx, child, network.WebSocketCreated, t.watch)
	relay(ctx, child, network.WebSocketFrameError, t.watch)
	enable := func() error {
		return errors.Join(send(ctx, child, network.Enable, network.EnableParams{}), send(ctx, child, runtime.Enable, cdp.Empty{}))
	}
	if info.Type == "service_worker" { // it answers only once it has been released
		go enable() //nolint:errcheck // it fails only when the worker has gone
		return nil
	}
	return enable()
}

// relay passes one kind of event on. Kinds may overtake each other.
func relay[E any](ctx context.Context, from cdp.Session, kind cdp.Event[E], to *watch) {
	events := cdp.Events(ctx, from, kind)
	go func() {
		for event, err := range events {
			if err == nil {
				to.hear(&event)
			}
		}
	}()
}

// Call gives every command a limit, as a page that is stuck in a script answers none.
func (t *tab) Call(ctx context.Context, method string, params, result any) error {
	patience := max(t.patience, t.stepLimit)
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	err := t.Target.Call(ctx, method, params, result)
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("%w for %s; look for an endless loop, or a page that the app never sends", errHung, patience)
	}
	return err
}

// send runs a command whose answer says nothing.
func send[P, R any](ctx context.Context, s cdp.Session, command cdp.Command[P, R], params P) error {
	_, err := cdp.Call(ctx, s, command, params)
	return err
}

// interrupt stops a hung page's loading and scripts, so that it can be drawn.
// If it does not work, the screenshot says so.
func (t *tab) interrupt(ctx context.Context) {
	_ = send(ctx, t, page.StopLoading, cdp.Empty{})
	_ = send(ctx, t, runtime.TerminateExecution, cdp.Empty{})
}

// screenshot saves what is in view. At these sizes a JPEG stays under a megabyte.
func (t *tab) screenshot(ctx context.Context, path string) error {
	for deadline := time.Now().Add(t.stepLimit); ; proc.Sleep(ctx, pollInterval) { // between two pages there is nothing to draw
		shot, err := cdp.Call(ctx, t, page.CaptureScreenshot, page.CaptureScreenshotParams{Format: "jpeg", Quality: new(int64(75))})
		if err == nil {
			return os.WriteFile(path, shot.Data, 0o600)
		}
		if ctx.Err() != nil || time.Now().After(deadline) {
			return err
		}
	}
}
