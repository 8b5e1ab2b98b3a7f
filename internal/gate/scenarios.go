package gate

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/job"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Stage makes a scenario the task's own, in place of any of that name. Only
// with replace may it have the name of a kept one that it differs from.
func (p *Policy) Stage(ctx context.Context, who state.Actor, work Work, s browser.Scenario, replace bool) (err error) {
	task := work.Task
	s.Name = strings.TrimSpace(s.Name)
	if err := cmp.Or(mayStage(task), limit.Length("a scenario's name", s.Name, limit.Scenario), browser.Validate([]browser.Scenario{s})); err != nil {
		return err
	}
	if _, work.Base, err = p.Target(ctx, task); err != nil {
		return err
	}
	kept, err := p.kept(ctx, work)
	if err != nil {
		return err
	}
	body, _ := json.Marshal(s) // plain data always encodes
	rival := slices.IndexFunc(kept, func(k state.Scenario) bool { return k.Name == s.Name && k.Body != string(body) })
	if rival >= 0 && !replace {
		return fmt.Errorf("%s delivered a scenario named %q: %s. Give yours another name, or add replace: true, which its reviewers are told of",
			kept[rival].TaskID, s.Name, kept[rival].Body)
	}
	return p.keeper.DB.Write(ctx, who, func(tx *state.Tx) error {
		own, err := tx.OwnScenarios(ctx, task.ID)
		if slices.ContainsFunc(own, func(old state.Scenario) bool { return old.Name == s.Name && old.Body != string(body) }) {
			err = tx.Record(ctx, state.Event{ProjectID: p.Project.ID, TaskID: task.ID, Kind: "changed scenario", Detail: s.Name})
		}
		row := state.PutScenarioParams{ProjectID: p.Project.ID, TaskID: task.ID, Name: s.Name, Body: string(body), Replaces: rival >= 0}
		if err := cmp.Or(err, tx.PutScenario(ctx, row)); err != nil {
			return err
		}
		own, err = tx.OwnScenarios(ctx, task.ID)
		return cmp.Or(err, limit.Count("a task's scenarios", own, limit.Items))
	})
}

// Unstage forgets one of the task's own scenarios, if it has one of that name. It cannot touch a kept one.
func (p *Policy) Unstage(ctx context.Context, who state.Actor, task state.Task, name string) error {
	if err := mayStage(task); err != nil {
		return err
	}
	return p.keeper.DB.Write(ctx, who, func(tx *state.Tx) error {
		if dropped, err := tx.DropScenario(ctx, task.ID, strings.TrimSpace(name)); dropped == 0 {
			return err
		}
		return tx.Record(ctx, state.Event{ProjectID: p.Project.ID, TaskID: task.ID, Kind: "dropped scenario", Detail: name})
	})
}

func mayStage(task state.Task) error {
	switch {
	case task.ID == 0:
		return errors.New("a scenario belongs to a task; say which, by its id")
	case !task.State.Unfinished():
		return fmt.Errorf("%s is %s, so its scenarios are settled; reopen it with update_task first", task.ID, task.State)
	}
	return nil
}

// programme returns all that the ui gate plays on the work. The project must have an app.
func (p *Policy) programme(ctx context.Context, work Work) (job.UI, error) {
	studio, _ := p.keeper.Config.Now() // the last sound choice of browser will do
	ui := job.UI{App: *p.Settings.App, Chromium: studio.Chromium}
	own, ownErr := p.q.OwnScenarios(ctx, work.Task.ID)
	all, err := p.kept(ctx, work)
	if err := cmp.Or(ownErr, err); err != nil {
		return ui, err
	}
	for _, row := range own {
		all = supersede(all, row)
	}
	for _, row := range all {
		var s browser.Scenario
		if err := json.Unmarshal([]byte(row.Body), &s); err != nil {
			return ui, fmt.Errorf("the scenario %q of %s cannot be read: %w", row.Name, row.TaskID, err)
		}
		if row.Landed == "" {
			ui.Own = append(ui.Own, s)
		} else {
			s.Name += ", from " + row.TaskID.String()
			ui.Kept = append(ui.Kept, s)
		}
	}
	return ui, nil
}

// scenarios puts the task's own scenarios in words, for a reviewer to hold against its criteria.
func (p *Policy) scenarios(ctx context.Context, work Work) (words []string, err error) {
	if p.Settings.App == nil || work.Tree == "" {
		return nil, nil
	}
	ui, err := p.programme(ctx, work)
	for _, s := range ui.Own {
		words = append(words, s.String())
	}
	return words, err
}

// supersede adds a scenario to earlier ones. Two tasks that chose one name unawares both keep theirs.
func supersede(earlier []state.Scenario, next state.Scenario) []state.Scenario {
	return append(slices.DeleteFunc(earlier, func(old state.Scenario) bool {
		return old.Name == next.Name && (next.Replaces || old.TaskID == next.TaskID || old.Body == next.Body)
	}), next)
}

// kept returns the scenarios of the deliveries that the work's base has or that
// its commits bring in, and of the task's own earlier ones.
func (p *Policy) kept(ctx context.Context, work Work) (kept []state.Scenario, err error) {
	rows, err := p.q.KeptScenarios(ctx, p.Project.ID)
	if len(rows) == 0 {
		return nil, err
	}
	commits := make([]string, len(rows))
	for i, row := range rows {
		commits[i] = row.Scenario.Landed
	}
	base := work.Base
	outsideBase, baseErr := p.Repo().Outside(ctx, base, commits)
	outsideWork, err := p.Repo().Outside(ctx, cmp.Or(work.Commit, work.Head.Commit, base), commits)
	if err := cmp.Or(baseErr, err); err != nil {
		return nil, err
	}
	current, err := p.hasDefaultBranch(ctx, base)
	for i := 0; err == nil && i < len(rows); i++ {
		s := rows[i].Scenario
		has := !outsideBase[s.Landed] || !outsideWork[s.Landed] || s.TaskID == work.Task.ID
		// A squash or a rebase brings a change in without its commit.
		if !has && rows[i].MergedAt != 0 {
			if has = current; !has {
				has, err = p.Repo().IncludesIfHeld(ctx, base, s.Landed)
			}
		}
		if has {
			kept = supersede(kept, s)
		}
	}
	return kept, err
}

// hasDefaultBranch reports whether a commit has all that has been merged.
func (p *Policy) hasDefaultBranch(ctx context.Context, commit string) (bool, error) {
	_, tip, err := p.Target(ctx, state.Task{})
	if err != nil {
		return false, err
	}
	return p.Repo().IsAncestor(ctx, tip, commit)
}

// revisions stands, in what a task's reviews cover, for each way in which its scenarios
// may have come to prove less. Adding a scenario is no such way.
func (p *Policy) revisions(ctx context.Context, task state.Task) ([]string, error) {
	marks, err := p.replacements(ctx, task)
	count, countErr := p.q.CountScenarioRevisions(ctx, p.Project.ID, task.ID)
	if count > 0 {
		marks = append(marks, fmt.Sprint(count, " scenarios changed or dropped"))
	}
	return marks, cmp.Or(err, countErr)
}

// replacements flags each kept scenario that a task replaces.
func (p *Policy) replacements(ctx context.Context, task state.Task) (flags []string, err error) {
	own, err := p.q.OwnScenarios(ctx, task.ID)
	for _, row := range own {
		if row.Replaces {
			flags = append(flags, fmt.Sprintf("scenario %q: replaces the kept one with %s", row.Name, row.Body))
		}
	}
	return flags, err
}
