package browser

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"github.com/gaffer-mcp/gaffer/internal/egress"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

const (
	pollInterval = 50 * time.Millisecond
	// settleLimit is how long an action's requests are waited for: a long poll never ends.
	settleLimit = 2 * time.Second
	// lastLook is how long a page has to go wrong after the last step.
	lastLook   = 200 * time.Millisecond
	longestWhy = 1500
)

// play runs the steps until one fails. The screenshots' paths start with prefix.
func (t *tab) play(ctx context.Context, s Scenario, prefix string) Outcome {
	outcome := Outcome{Name: s.Name}
	shoot := func(label any) error {
		path := fmt.Sprintf("%s-%v.jpg", prefix, label)
		err := t.screenshot(ctx, path)
		if err == nil {
			outcome.Screenshots = append(outcome.Screenshots, path)
		}
		return err
	}
	number, err := t.takeSteps(ctx, s.Steps, shoot)
	if err == nil {
		outcome.Passed = true
		return outcome
	}
	t.patience = t.stepLimit
	if errors.Is(err, errHung) {
		t.interrupt(ctx)
	}
	// What the page did wrong is the cause of whatever the step then missed.
	outcome.Step, outcome.Why = number, limit.Clip(cmp.Or(t.watch.fault(), err).Error(), longestWhy)
	if shoot("failure") != nil {
		outcome.Why += " (no screenshot could be taken)"
	} else if tree, err := t.readTree(ctx); err == nil {
		outcome.Outline = tree.outline()
	}
	return outcome
}

func (t *tab) takeSteps(ctx context.Context, steps []Step, shoot func(label any) error) (failed int, _ error) {
	for i, step := range steps {
		t.watch.begin(step)
		t.patience = cmp.Or(time.Duration(step.Seconds)*time.Second, t.stepLimit)
		var err error
		if step.Do == "screenshot" {
			err = shoot(i + 1)
		} else if err = t.take(ctx, step); err == nil && step.acts() {
			err = t.settle(ctx)
		}
		if err = cmp.Or(err, t.watch.fault()); err != nil {
			return i + 1, err
		}
	}
	proc.Sleep(ctx, lastLook)
	if err := t.settle(ctx); err != nil {
		return len(steps), err
	}
	return len(steps), shoot("end")
}

func (t *tab) take(ctx context.Context, step Step) error {
	switch {
	case step.Do == "go":
		return t.visit(ctx, step)
	case step.Do == "press":
		return t.press(ctx, step.Value)
	case step.acts():
		return t.handle(ctx, step)
	case step.pauses():
		proc.Sleep(ctx, t.patience)
		return nil
	case step.URL != "":
		return t.retry(ctx, func() error { return t.expectURL(ctx, step) })
	}
	return t.retry(ctx, func() error {
		_, err := t.locate(ctx, step)
		return err
	})
}

// retry repeats an attempt until it works, the page goes wrong, or the step's patience runs out.
func (t *tab) retry(ctx context.Context, attempt func() error) error {
	for deadline := time.Now().Add(t.patience); ; proc.Sleep(ctx, pollInterval) {
		err := attempt()
		if err == nil || errors.Is(err, errHung) || ctx.Err() != nil || t.watch.fault() != nil {
			return err
		}
		if time.Now().After(deadline) {
			return fmt.Errorf("after %s, %w", t.patience, err)
		}
	}
}

// settle waits for what an action set off, so that a fault is laid at the right
// step, and so that nothing counts as absent only because it is on its way.
func (t *tab) settle(ctx context.Context) error {
	if err := t.retry(ctx, t.watch.missingStatus); err != nil {
		return err
	}
	for deadline := time.Now().Add(settleLimit); ; {
		if err := t.retry(ctx, func() error { return t.script(ctx, "drawn", nil, nil, nil) }); err != nil {
			return err
		}
		if fault := t.watch.fault(); fault != nil || !t.watch.busy() || time.Now().After(deadline) {
			return fault
		}
	}
}

func (t *tab) visit(ctx context.Context, step Step) error {
	if step.Seconds == 0 {
		t.patience *= 3 // a development server compiles a page when it is first asked for
	}
	went, err := cdp.Call(ctx, t, page.Navigate, page.NavigateParams{URL: t.origin + step.URL})
	if err != nil {
		return err
	}
	if went.ErrorText != "" && went.ErrorText != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" { // the watch judges statuses
		return fmt.Errorf("%s did not open as a page: %s", step.URL, went.ErrorText)
	}
	return t.retry(ctx, func() error {
		var loaded bool
		if err := t.script(ctx, "loaded", nil, nil, &loaded); err != nil || loaded {
			return err
		}
		return fmt.Errorf("%s is still loading", step.URL)
	})
}

// expectURL compares the path, and the query and fragment where the step has them.
func (t *tab) expectURL(ctx context.Context, step Step) error {
	var address string
	if err := t.script(ctx, "address", nil, nil, &address); err != nil {
		return err
	}
	got, errGot := url.Parse(address)
	want, errWant := url.Parse(t.origin + step.URL)
	if err := cmp.Or(errGot, errWant); err != nil {
		return err
	}
	there := byOneName(egress.Of(got)) == byOneName(egress.Of(want)) && got.Path == want.Path &&
		(want.RawQuery == "" || got.Query().Encode() == want.Query().Encode()) &&
		(want.Fragment == "" || got.Fragment == want.Fragment)
	switch {
	case there && step.Absent:
		return fmt.Errorf("the address is still %s", t.watch.short(address))
	case !there && !step.Absent:
		return fmt.Errorf("the address is %s, not %s", t.watch.short(address), step.URL)
	}
	return nil
}
