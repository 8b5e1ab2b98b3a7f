package job

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// UI is the work of a job that plays scenarios in place of commands. Each is one of its steps.
type UI struct {
	App      config.App
	Chromium string
	// Own are the task's scenarios, and Kept those of earlier deliveries.
	Own, Kept []browser.Scenario
}

// play starts the app, plays the scenarios, and files the screenshots in evidence.
func (e *execution) play(ctx context.Context, evidence string) error {
	if err := e.setUp(ctx); err != nil {
		return err
	}
	// A confined app can write wherever its browser can, so that is never the evidence itself.
	scratch, err := os.MkdirTemp("", "gaffer-shots-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	fmt.Fprintf(e.log, "$ %s\n", e.UI.App.Run)
	result, err := e.browse(ctx, scratch)
	if err != nil {
		return err
	}
	var printed string
	if result.AppOutput != "" {
		fmt.Fprintln(e.log, result.AppOutput)
		printed = ". Its output ends:\n" + result.AppOutput
	}
	if result.NotStarted != "" {
		return errors.New(result.NotStarted + printed)
	}
	if asked := len(e.UI.Own) + len(e.UI.Kept); len(result.Outcomes) != asked {
		return fmt.Errorf("the browser played %d of %d scenarios; run it again", len(result.Outcomes), asked)
	}
	var problems []string
	album := album{from: scratch, to: evidence}
	for i, scenario := range slices.Concat(e.UI.Own, e.UI.Kept) {
		outcome := result.Outcomes[i]
		kept := i >= len(e.UI.Own)
		step := stepOf(outcome, kept)
		// A feature that still works has its pictures in its own delivery.
		if !kept || !outcome.Passed {
			if step.Screenshots, err = album.file(outcome); err != nil {
				return fmt.Errorf("the screenshots of %q could not be stored: %w", outcome.Name, err)
			}
		}
		if e.steps = append(e.steps, step); outcome.Passed {
			fmt.Fprintf(e.log, "Passed %s\n", scenario)
		} else {
			fmt.Fprintf(e.log, "%s\n%s\n", step.Problem, step.Output)
			problems = append(problems, step.Problem)
		}
	}
	if len(problems) > 0 {
		return errors.New(words.Join(problems))
	}
	return e.unchanged(ctx)
}

func stepOf(outcome browser.Outcome, kept bool) state.Step {
	step := state.Step{Name: outcome.Name, Millis: outcome.Millis}
	if outcome.Passed {
		return step
	}
	step.Exit, step.At = 1, outcome.Step
	step.Problem = fmt.Sprintf("%q stopped at step %d: %s", outcome.Name, outcome.Step, outcome.Why)
	if kept {
		step.Problem = "a delivered feature has broken: " + step.Problem
	}
	if outcome.Outline != "" {
		step.Output = "The page's outline:\n" + outcome.Outline
	}
	return step
}

// browse has the scenarios played by a process of their own, confined if the job is.
func (e *execution) browse(ctx context.Context, shots string) (result browser.Result, err error) {
	self, err := proc.Self()
	if err != nil {
		return result, err
	}
	app, dir := e.UI.App, filepath.Join(e.Checkout.Dir, e.Folder)
	order := browser.Order{
		// The first ports of the range may be in use by the agent's own server.
		App:      browser.App{Command: app.Run, Dir: dir, Port: int(e.ports) + rangeSize - 1, Ready: app.Ready},
		Chromium: e.UI.Chromium, Confined: e.Sandbox != nil, Hosts: app.Hosts, Screenshots: shots, Scenarios: slices.Concat(e.UI.Own, e.UI.Kept),
	}
	if app.StartLimit != nil {
		order.App.StartLimit = app.StartLimit.Duration
	}
	text, _ := json.Marshal(order) // plain data always encodes
	var answer bytes.Buffer
	complaint := &output{log: e.log}
	command := proc.Command{
		Args: []string{self, browser.Command}, Dir: dir, Env: e.ports.Env(e.Ports), Stdin: bytes.NewReader(text),
		Stdout: &answer, Stderr: complaint, Timeout: order.App.StartLimit + defaultTimeout, Sweep: true,
	}
	more := sandbox.Policy{Writable: []string{shots}, Hosts: app.Hosts}
	if runtime.GOOS == "darwin" { // on Linux the sandbox brings gaffer in itself
		more.Readable = []string{self}
	}
	exit, _, err := e.launch(ctx, command, more)
	switch complaint.close(); {
	case err != nil:
		return result, fmt.Errorf("the browser did not finish: %w", err)
	case exit != 0:
		return result, fmt.Errorf("the browser could not play the scenarios: %s", &complaint.tail)
	}
	return result, json.Unmarshal(answer.Bytes(), &result)
}
