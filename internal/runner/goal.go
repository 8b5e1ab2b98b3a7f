package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// pursuit is one process's time on one goal.
type pursuit struct {
	// Runner keeps to config.toml as it was when the step began, so each step takes a new one from source.
	*Runner
	source  *Runner
	project state.Project
	sprint  state.Sprint
	goal    state.Goal
	policy  *gate.Policy

	// cycles counts the plans of this start, and stalls those in a row that changed nothing.
	cycles, stalls int
	plannedOn      string
	// offered is the commit that was last pushed, whether or not the origin took it.
	offered string
}

// Pursue works on a goal until its gate passes, and then returns nil. Otherwise
// it says why it stopped; pursuing the goal again goes on from there.
func (r *Runner) Pursue(ctx context.Context, id state.SprintID) (err error) {
	unlock, err := proc.Lock(proc.WithPatience(ctx, 0), r.Config.Home.Lock("goal", id))
	if errors.Is(err, proc.ErrRunning) {
		return errors.New("this goal is running already; follow it with gaffer logs -f, or end it with gaffer stop")
	} else if err != nil {
		return err
	}
	defer unlock()
	p := &pursuit{Runner: r, source: r}
	if p.goal, err = r.DB.Goal(ctx, id); err != nil || p.goal.MetAt != 0 {
		return err
	}
	if p.project, err = r.DB.Project(ctx, p.goal.ProjectID); err != nil {
		return err
	}
	renewing, stop := context.WithCancel(ctx)
	defer stop()
	go r.KeepRenewing(renewing, r.who.Window)
	r.cleanUp(ctx)

	p.goal.Process, p.goal.Outcome = r.who.Window, ""
	if err = p.enter(ctx, "starting"); err == nil {
		err = p.cycle(ctx)
	}
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = errors.New("it was stopped; starting it again resumes it")
	}
	p.goal.Outcome = limit.Clip(err.Error(), limit.Criterion)
	return errors.Join(err, p.enter(context.WithoutCancel(ctx), "stopped"))
}

// enter records the phase that the goal is in.
func (p *pursuit) enter(ctx context.Context, phase string) error {
	if p.goal.Phase == phase && phase != "starting" {
		return nil
	}
	p.goal.Phase = phase
	return p.Change(ctx, p.who, p.project, func(c *studio.Change) error { return p.announce(ctx, c) })
}

// announce stores the goal, and tells whoever follows it where it stands.
func (p *pursuit) announce(ctx context.Context, c *studio.Change) error {
	streak, streakErr := c.Policy.Streak(ctx, p.goal, "")
	spent, spentErr := c.SpentOnSprint(ctx, p.goal.SprintID)
	standing := queue.GoalView{Cycle: p.goal.Cycle, Score: streak.Score, Dollars: spent}
	return cmp.Or(streakErr, spentErr, saveGoal(ctx, c, p.goal), c.Note(ctx, 0, "goal", fmt.Sprintf("%s (%s)", p.goal.Phase, standing.Figures())))
}

func saveGoal(ctx context.Context, c *studio.Change, g state.Goal) error {
	return c.SaveGoal(ctx, state.SaveGoalParams{SprintID: g.SprintID, Process: g.Process, Phase: g.Phase, Cycle: g.Cycle, Outcome: g.Outcome, MetAt: g.MetAt})
}

// cycle takes one step after another. It waits out a pause that ends by
// itself, and stops at one that needs the person.
func (p *pursuit) cycle(ctx context.Context) error {
	for p.goal.MetAt == 0 {
		err := p.step(ctx)
		if halt, ok := errors.AsType[queue.Halt](err); ok && halt.Pause != nil && halt.Passing {
			err = p.Pause(ctx, p.who, *halt.Pause)
		}
		if err := cmp.Or(ctx.Err(), err); err != nil {
			return err
		}
	}
	return nil
}

func (p *pursuit) step(ctx context.Context) (err error) {
	if paused, err := p.Paused(ctx, p.project); paused != "" || err != nil {
		defer proc.Sleep(ctx, time.Second)
		return cmp.Or(err, p.enter(ctx, "paused: "+paused))
	}
	if p.Runner, err = p.source.reread(p.project); err != nil {
		return err
	}
	if err := cmp.Or(p.closeDeadRuns(ctx), p.Recover(ctx)); err != nil {
		return err
	}
	if p.sprint, err = p.DB.Sprint(ctx, p.goal.SprintID); err != nil {
		return err
	}
	if p.policy, err = p.Current(ctx, p.project); err != nil {
		return err
	}
	if err := p.MayPursue(ctx, p.who, p.policy); err != nil {
		return err
	}
	if err := p.preflight(ctx, p.policy); err != nil {
		return err
	}
	if p.goal.Cycle > 0 && p.offered != p.sprint.Head {
		_ = p.push(ctx) // the goal goes on without its origin, and says so at the end
	}
	tasks, err := p.DB.SprintTasks(ctx, p.sprint.ID)
	if err != nil {
		return err
	}
	work, err := p.policy.Committed(ctx, state.Task{Confined: true}, p.sprint.Head, p.sprint.Head)
	if err != nil {
		return err
	}
	findings, err := p.regressions(ctx, work, tasks)
	if err != nil {
		return err
	}
	// What has broken is planned for before any task starts.
	if findings == "" || p.plannedOn == work.Tree {
		if worked, err := p.workOnNext(ctx, tasks); worked || err != nil {
			return err
		}
	}
	if findings == "" && p.goal.Cycle > 0 {
		if findings, err = p.judge(ctx, work); findings == "" || err != nil {
			return err
		}
	}
	return p.plan(ctx, work, tasks, findings)
}

// push sends what has been delivered to the origin, if there is one.
// For a project on GitHub the outbox does that, and opens the pull request.
func (p *pursuit) push(ctx context.Context) error {
	p.offered = p.sprint.Head
	if link, err := state.Optional(p.DB.Link(ctx, p.project.ID, state.GitHub)); link.Destination != "" || err != nil {
		return err
	}
	_, err := p.policy.Repo().Push(ctx, p.sprint.Head, p.sprint.Branch)
	return err
}

func (p *pursuit) finish(ctx context.Context, work gate.Work, streak gate.Streak) error {
	p.goal.Phase, p.goal.MetAt = "met", state.Now()
	p.goal.Outcome = fmt.Sprintf("the checks and %d reviews in a row passed on tree %.12s", streak.Length, work.Tree)
	if err := p.push(ctx); err != nil {
		p.goal.Outcome += "; its branch could not be pushed: " + limit.Clip(err.Error(), limit.Title)
	}
	_ = p.policy.Repo().RemoveWorktree(ctx, p.viewFolder()) // it is only a copy of the branch
	return p.Change(ctx, p.who, p.project, func(c *studio.Change) error {
		return cmp.Or(p.dropRest(ctx, c, "the goal was met without it"), p.announce(ctx, c), c.EndGoal(ctx, p.sprint, "The goal was met: "+p.goal.Outcome+"."))
	})
}
