package runner

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// ledger keeps one run's row, and its part of the audit trail, up to date.
type ledger struct {
	*Runner
	run   state.Run
	agent state.Actor
	fence fence

	// Activity is written in batches, so that a flood of it costs few synced writes.
	mu        sync.Mutex
	due       *time.Timer
	unwritten []state.Event
	written   int
}

const batchFor = 200 * time.Millisecond

func (l *ledger) started(ctx context.Context, process string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.run.Process = process
	l.add("launched", l.run.Phase+", as "+l.run.Role)
	return l.write(ctx)
}

func (l *ledger) saw(ctx context.Context, event claude.Event) {
	l.mu.Lock()
	defer l.mu.Unlock()
	urgent := false
	switch e := event.(type) {
	case claude.Session:
		l.run.Session = e.ID
	case claude.Spend:
		l.spent(e)
	case claude.Text:
		l.add("said", limit.Clip(e.Text, limit.Title))
	case claude.ToolUse:
		// A command may run for long, or be the last thing that gaffer lives to see.
		urgent = e.Command != ""
		l.used(e)
	}
	if urgent && len(l.unwritten) > 0 {
		_ = l.write(ctx) // what is not written now is written later
	} else if l.due == nil {
		l.due = time.AfterFunc(batchFor, func() { l.flush(ctx) })
	}
}

func (l *ledger) flush(ctx context.Context) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.due = nil; l.run.Ending == "" {
		_ = l.write(ctx) // what is not written now is written when the run ends
	}
}

func (l *ledger) spent(s claude.Spend) {
	l.run.Dollars, l.run.Estimated = s.Dollars, s.Estimated
	l.run.InputTokens, l.run.OutputTokens, l.run.CachedTokens = s.Tokens.Input, s.Tokens.Output, s.Tokens.CacheRead+s.Tokens.CacheWrite
}

func (l *ledger) used(use claude.ToolUse) {
	worktree := l.fence.Sandbox.Worktree
	switch {
	case use.Tool == formTool: // the answer is recorded once it is accepted
	case use.Command == "":
		kind, tool := "used", strings.TrimPrefix(use.Tool, "mcp__gaffer__")
		if use.Path != "" && l.fence.mayReach(worktree, use.Path, tool != "Read") != nil {
			kind = "refused"
		}
		l.add(kind, limit.Clip(strings.TrimSpace(tool+" "+strings.TrimPrefix(use.Path, worktree+"/")), limit.Title))
	case l.fence.mayRun(use.Command, worktree) != nil:
		l.add("refused", limit.Clip(use.Command, limit.Text))
	default:
		l.add("ran", use.Command)
	}
}

func (l *ledger) add(kind, detail string) {
	if held := l.written + len(l.unwritten); held < limit.Activity || kind == "ran" && held < 2*limit.Activity {
		l.unwritten = append(l.unwritten, state.Event{ProjectID: l.run.ProjectID, TaskID: l.run.TaskID, Kind: kind, Detail: detail})
	}
}

func (l *ledger) write(ctx context.Context) error {
	err := l.DB.Write(ctx, l.agent, func(tx *state.Tx) error { return saveRun(ctx, tx, l.run, l.unwritten) })
	if err == nil {
		l.written, l.unwritten = l.written+len(l.unwritten), nil
	}
	return err
}

func (l *ledger) close(ctx context.Context, result claude.Result) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.spent(result.Spend)
	l.run.Ending, l.run.Detail = string(result.Ending), limit.Clip(result.Detail, limit.Criterion)
	return l.closeRun(ctx, l.run, l.agent, l.unwritten...)
}

// closeRun ends a run, which frees what it did not spend of its allowance.
func (r *Runner) closeRun(ctx context.Context, run state.Run, who state.Actor, activity ...state.Event) error {
	detail := fmt.Sprintf("%s, %s, $%.2f", run.Phase, run.Ending, run.Dollars)
	if run.Ending != string(claude.Finished) {
		detail += ": " + limit.Clip(run.Detail, limit.Title)
	}
	return r.DB.Write(ctx, who, func(tx *state.Tx) error {
		run.EndedAt = tx.Now
		return saveRun(ctx, tx, run, append(activity, state.Event{ProjectID: run.ProjectID, TaskID: run.TaskID, Kind: "run ended", Detail: detail}))
	})
}

func saveRun(ctx context.Context, tx *state.Tx, run state.Run, events []state.Event) error {
	err := tx.SaveRun(ctx, state.SaveRunParams{
		ID: run.ID, Process: run.Process, Session: run.Session, Dollars: run.Dollars, Estimated: run.Estimated,
		InputTokens: run.InputTokens, OutputTokens: run.OutputTokens, CachedTokens: run.CachedTokens,
		Ending: run.Ending, Detail: run.Detail, EndedAt: run.EndedAt,
	})
	for _, event := range events {
		err = cmp.Or(err, tx.Record(ctx, event))
	}
	return err
}
