// Package browser proves that a web app works: it starts the app, and plays
// scenarios in Chromium as a person would.
package browser

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

const (
	defaultStartLimit = time.Minute
	defaultStepLimit  = 10 * time.Second
)

// Order is all that Run needs.
type Order struct {
	App App `json:"app"`
	// Chromium is the browser's path or name. Without it, the usual names are tried.
	Chromium string `json:"chromium,omitempty"`
	// Confined says that a sandbox is already around this process, where Chromium cannot make its own.
	Confined bool `json:"confined,omitempty"`
	// Hosts are what pages may reach besides the app, as entries for [egress.ParseHosts].
	Hosts []string `json:"hosts,omitempty"`
	// Screenshots is a folder for this run alone. It is made if need be.
	Screenshots string `json:"screenshots"`
	// StepLimit is how long a step waits, and how long a page may be
	// unresponsive. Loading a page gets three times as long. The default is 10 s.
	StepLimit time.Duration `json:"step_limit,omitempty"`
	Scenarios []Scenario    `json:"scenarios"`
}

// Result is what Run saw.
type Result struct {
	// NotStarted is why the app did not start, in which case no scenario ran.
	NotStarted string `json:"not_started,omitempty"`
	// AppOutput is the end of what the app printed, if anything failed.
	AppOutput string    `json:"app_output,omitempty"`
	Outcomes  []Outcome `json:"outcomes,omitempty"`
}

// Outcome is how one scenario went.
type Outcome struct {
	Name   string `json:"name"`
	Passed bool   `json:"passed"`
	Millis int64  `json:"ms"`
	// Step counts from 1, and is the one that failed.
	Step int    `json:"step,omitempty"`
	Why  string `json:"why,omitempty"`
	// Screenshots are the paths of JPEG files. The last shows the end or the
	// failure, unless the page was past drawing, which Why then says.
	Screenshots []string `json:"screenshots,omitempty"`
	// Outline is the page's roles, names and text at the failure.
	Outline string `json:"outline,omitempty"`
}

// Passed reports whether the app started and every scenario passed.
func (r Result) Passed() bool {
	return len(r.Outcomes) > 0 && !slices.ContainsFunc(r.Outcomes, func(o Outcome) bool { return !o.Passed })
}

// Run starts the app, plays each scenario in a fresh browser context, and stops
// both. What the app does wrong is in the result. The error is for a bad order,
// a browser that does not work, or a cancellation.
//
// Run needs a process to itself: to catch what the app detaches, it ends every
// child of this process before it returns.
func Run(ctx context.Context, order Order) (Result, error) {
	if err := cmp.Or(order.App.validate(), Validate(order.Scenarios)); err != nil {
		return Result{}, err
	}
	program, err := find(order.Chromium)
	if err != nil {
		return Result{}, err
	}
	fence, err := newFence(order.App.Port, order.Hosts)
	if err != nil {
		return Result{}, err
	}
	if err := os.MkdirAll(order.Screenshots, 0o700); err != nil {
		return Result{}, fmt.Errorf("the folder for screenshots: %w", err)
	}
	scratch, err := os.MkdirTemp("", "gaffer-ui")
	if err != nil {
		return Result{}, err
	}
	defer os.RemoveAll(scratch)
	if err := proc.AdoptOrphans(); err != nil {
		return Result{}, err
	}
	defer proc.EndChildren()

	var result Result
	app := order.App.start(ctx)
	if notStarted := app.await(ctx); notStarted != nil {
		result.NotStarted = notStarted.Error()
	} else {
		result.Outcomes, err = order.play(ctx, chromium{program, scratch, order.Confined}, fence)
	}
	if output := app.stop(); !result.Passed() {
		result.AppOutput = output
	}
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return Result{}, err
	}
	return result, nil
}

func (o Order) play(ctx context.Context, c chromium, fence *fence) ([]Outcome, error) {
	ctx, quit, err := c.launch(ctx, fence)
	if err != nil {
		return nil, err
	}
	defer quit()
	var outcomes []Outcome
	for i, scenario := range o.Scenarios {
		t, err := openTab(ctx, scenario.Size, fence, cmp.Or(o.StepLimit, defaultStepLimit))
		if err != nil {
			return nil, fmt.Errorf("the browser opened no tab for %q: %w", scenario.Name, err)
		}
		started := time.Now()
		outcomes = append(outcomes, t.play(ctx, scenario, filepath.Join(o.Screenshots, strconv.Itoa(i+1))))
		outcomes[i].Millis = time.Since(started).Milliseconds()
		t.close()
		if ctx.Err() != nil {
			return nil, fmt.Errorf("the browser died during %q; run it again", scenario.Name)
		}
	}
	return outcomes, nil
}
