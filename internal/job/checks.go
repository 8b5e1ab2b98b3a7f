package job

import (
	"context"
	"errors"
	"fmt"
	"runtime"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// trial is one check's part in a job.
type trial struct {
	inputs string
	// earlier are the check's outcomes on the same inputs, newest first.
	earlier []state.Outcome
	// step is the zero step until the check has run, or a pass has been reused.
	step   state.Step
	mishap bool
	done   chan struct{}
}

// checks runs the checks that have no pass on their inputs, and records what each did.
func (e *execution) checks(ctx context.Context) error {
	reaches, err := e.reaches(ctx)
	if err != nil {
		return err
	}
	trials, err := e.plan(ctx, reaches)
	if err != nil {
		return err
	}
	ran := slices.ContainsFunc(trials, func(t *trial) bool { return !t.step.Reused })
	if ran {
		if err := e.setUp(ctx); err != nil {
			return err
		}
	}
	e.try(ctx, trials, reaches)
	var moved error
	if ran {
		moved = e.unchanged(ctx)
	}
	err = e.record(context.WithoutCancel(ctx), trials, moved == nil)
	var problems []string
	for _, t := range trials {
		if t.step.Name != "" {
			e.steps = append(e.steps, t.step)
		}
		if t.step.Problem != "" {
			problems = append(problems, t.step.Problem)
		}
	}
	if len(problems) > 0 {
		return errors.New(words.Join(problems))
	}
	return errors.Join(moved, err)
}

// plan finds the passes that can be reused. A run in a worktree cannot speak
// for a clean one, and a check that builds for one that has to run must run too.
func (e *execution) plan(ctx context.Context, reaches []reach) ([]*trial, error) {
	inputs, err := e.inputs(ctx, reaches)
	trials := make([]*trial, len(inputs))
	for i := len(trials) - 1; i >= 0 && err == nil; i-- {
		t := &trial{inputs: inputs[i], done: make(chan struct{})}
		trials[i] = t
		t.earlier, err = e.db.Outcomes(ctx, e.Project, t.inputs)
		last := slices.IndexFunc(t.earlier, func(o state.Outcome) bool { return o.Clean || e.Clean == nil })
		needed := e.force || last < 0
		for later := i + 1; later < len(trials); later++ {
			needed = needed || !trials[later].step.Reused && e.buildsFor(i, later, reaches)
		}
		if needed {
			continue
		}
		if o := t.earlier[last]; o.Passed && len(without(o.Failed, e.Known[o.Name])) == 0 {
			t.step = state.Step{Name: o.Name, Millis: o.Millis, Reused: true, Known: o.Failed}
		}
	}
	return trials, err
}

// try starts each check once the earlier ones that it is not independent of
// are done. After a failure it starts no more, unless the job is thorough.
func (e *execution) try(ctx context.Context, trials []*trial, reaches []reach) {
	lanes := make(chan int, min(max(2, runtime.NumCPU()), rangeSize/max(1, len(e.Ports))))
	for lane := range cap(lanes) {
		lanes <- lane
	}
	var failed atomic.Bool
	var all sync.WaitGroup
	for i, t := range trials {
		all.Go(func() {
			defer close(t.done)
			if t.step.Reused {
				fmt.Fprintf(e.log, "[%s] has passed on these inputs already\n", t.step.Name)
				return
			}
			for earlier := range i {
				if !e.independent(earlier, i, reaches) {
					<-trials[earlier].done
				}
			}
			lane := <-lanes
			defer func() { lanes <- lane }()
			if failed.Load() && !e.Thorough {
				return
			}
			// A check that has the checkout to itself gets the ports that set-up was given.
			own := lane
			if len(reaches[i]) == 0 {
				own = 0
			}
			if t.step, t.mishap = e.step(ctx, e.Commands[i], own); t.step.Problem != "" {
				failed.Store(true)
			}
		})
	}
	all.Wait()
}

// record stores the outcomes of the checks that ran, and marks each pass with
// what is known to be flaky: on the same inputs, or anywhere in the task. A pass counts only if the files stayed still.
func (e *execution) record(ctx context.Context, trials []*trial, still bool) error {
	return e.db.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		inTask, err := tx.FlakyOutcomes(ctx, e.Project, e.Task)
		for _, t := range trials {
			if t.step.Name == "" || t.mishap || t.step.Problem == "" && !still || err != nil {
				continue
			}
			outcome := state.AddOutcomeParams{
				ProjectID: e.Project, TaskID: e.Task, Inputs: t.inputs, Clean: e.Clean != nil, Passed: t.step.Problem == "",
				Name: t.step.Name, Millis: t.step.Millis, Failed: slices.Concat(t.step.Failed, t.step.Known),
			}
			if outcome.Passed && !t.step.Reused {
				outcome.Flaky = flaked(outcome, t.earlier)
			}
			t.step.Flaky = outcome.Flaky
			for _, o := range slices.Concat(t.earlier, inTask) {
				if o.Name == t.step.Name && (o.Inputs == t.inputs || e.Task != 0) {
					t.step.Flaky = slices.Concat(t.step.Flaky, without(o.Flaky, t.step.Flaky))
				}
			}
			if !t.step.Reused {
				err = tx.AddOutcome(ctx, outcome)
			}
			if len(outcome.Flaky) > 0 && err == nil {
				detail := t.step.Name + ": " + strings.Join(outcome.Flaky, ", ")
				err = tx.Record(ctx, state.Event{ProjectID: e.Project, TaskID: e.Task, Kind: "flaky", Detail: detail, Tree: e.Tree})
			}
		}
		return err
	})
}

// wholeCheck stands for the tests of a check that named none.
const wholeCheck = "(the whole check)"

// flaked returns what failed earlier on the inputs that have now passed. A pass in
// a worktree does not make a clean run's failure flaky, since ignored files may have helped it.
func flaked(pass state.AddOutcomeParams, earlier []state.Outcome) (flaky []string) {
	for _, o := range earlier {
		failed := o.Failed
		if !o.Passed && len(failed) == 0 {
			failed = []string{wholeCheck}
		}
		if pass.Clean || !o.Clean {
			flaky = append(flaky, without(without(failed, pass.Failed), flaky)...)
		}
	}
	return flaky
}

func without(names, others []string) []string {
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool { return slices.Contains(others, name) })
}
