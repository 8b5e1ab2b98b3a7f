package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// goalJob is what an agent is told about a goal.
type goalJob struct {
	Goal              string   `json:"goal"`
	Checks            []string `json:"checks,omitempty"`
	Findings          string   `json:"findings,omitempty"`
	Earlier           []string `json:"earlier_tasks,omitempty"`
	MostTasks         int      `json:"most_tasks,omitempty"`
	WantsChecks       bool     `json:"asks_for_checks,omitempty"`
	WantsArchitecture bool     `json:"asks_for_architecture,omitempty"`
}

type goalPlan struct {
	Tasks        []goalTask `json:"tasks"`
	Checks       []string   `json:"checks,omitempty" jsonschema:"Shell commands, if the job asks for them"`
	Architecture string     `json:"architecture,omitempty" jsonschema:"Markdown, if the job asks for it"`
}

// goalTask leaves out a draft's tags and role, by which a task could step around a gate.
type goalTask struct {
	Key         string   `json:"key,omitempty"`
	Title       string   `json:"title"`
	Description string   `json:"description,omitempty"`
	Acceptance  []string `json:"acceptance,omitempty"`
	DependsOn   []string `json:"depends_on,omitempty" jsonschema:"Keys of tasks in this plan"`
}

// drafts returns the first tasks of a plan, with the dependencies that they have on each other.
func (plan goalPlan) drafts(most int) (drafts []studio.Draft) {
	tasks := plan.Tasks[:min(len(plan.Tasks), most)]
	for i, t := range tasks {
		needs := slices.DeleteFunc(t.DependsOn, func(key string) bool {
			return !slices.ContainsFunc(tasks, func(other goalTask) bool { return strings.EqualFold(other.Key, key) })
		})
		drafts = append(drafts, studio.Draft{
			Key: cmp.Or(t.Key, fmt.Sprint("#", i+1)), Title: t.Title, Description: t.Description, Acceptance: t.Acceptance, DependsOn: needs,
		})
	}
	return drafts
}

// plan begins a cycle, unless the goal has had its share or is getting nowhere.
func (p *pursuit) plan(ctx context.Context, work gate.Work, earlier []state.Task, findings string) error {
	if p.stalls++; work.Tree != p.plannedOn {
		p.stalls = 0
	}
	job := goalJob{
		Goal: p.goal.Prompt, Checks: commands(p.policy), Findings: findings,
		MostTasks: min(int(p.goal.MaxTasks)-len(earlier), limit.Items), WantsChecks: p.policy.MayAdoptChecks(),
	}
	for _, task := range earlier {
		job.Earlier = append(job.Earlier, strings.TrimSpace(fmt.Sprintf("%s (%s) %s", task.Title, task.State, task.Waits)))
		if task.State == state.Failed {
			findings += fmt.Sprintf("\n%s: %s", task.ID, task.Waits)
		}
	}
	switch {
	case p.stalls >= limit.Stalls:
		return fmt.Errorf("%d cycles in a row changed nothing. %s", p.stalls, findings)
	case p.cycles >= int(p.goal.MaxIterations):
		return fmt.Errorf("it has had the %d cycle(s) of --max-iterations; starting it again goes on. %s", p.cycles, findings)
	case job.MostTasks <= 0:
		return fmt.Errorf("it has had the %d task(s) of --max-tasks; start it again with more. %s", p.goal.MaxTasks, findings)
	}
	architecture, lacks, err := p.lacksArchitecture(ctx, p.policy)
	if err := cmp.Or(err, p.enter(ctx, "planning")); err != nil {
		return err
	}
	role := "planner"
	if job.WantsArchitecture = lacks; lacks {
		role = architecture.Owner
	}
	a, err := p.assign(ctx, work, "goal-plan", role, p.Config.Unattended.Plan, job)
	if err != nil {
		return err
	}
	_, err = ask(ctx, p.Runner, a, func(planner state.Actor, plan goalPlan) error {
		if len(plan.Tasks) == 0 && findings != "" {
			return errors.New("the plan has no task, but the goal is not met")
		}
		drafts := plan.drafts(job.MostTasks)
		err := p.CheckDrafts(p.project, drafts)
		if err == nil && job.WantsArchitecture {
			err = p.adoptArchitecture(ctx, planner, plan.Architecture)
		}
		if err == nil && job.WantsChecks && len(plan.Checks) > 0 {
			err = p.adoptChecks(ctx, p.project, plan.Checks, a.checkout.Dir)
		}
		if err != nil {
			return err
		}
		return p.file(ctx, drafts)
	})
	if err == nil {
		p.cycles, p.plannedOn = p.cycles+1, work.Tree
	}
	return err
}

// file replaces what is left of the last cycle with the new one's tasks.
func (p *pursuit) file(ctx context.Context, drafts []studio.Draft) error {
	next := p.goal
	next.Cycle++
	err := p.Change(ctx, p.who, p.project, func(c *studio.Change) error {
		return cmp.Or(p.dropRest(ctx, c, "the goal was planned again"), c.AddToGoal(ctx, p.Studio, p.sprint, next.Cycle, drafts), saveGoal(ctx, c, next))
	})
	if err == nil {
		p.goal = next
	}
	return err
}

// dropRest cancels the goal's tasks that failed, and those that waited for them.
func (p *pursuit) dropRest(ctx context.Context, c *studio.Change, why string) error {
	tasks, err := c.SprintTasks(ctx, p.sprint.ID)
	for _, task := range tasks {
		if task.State.Unfinished() {
			err = cmp.Or(err, c.EndClaims(ctx, why, task.ID), c.Move(ctx, &task, state.Cancelled, state.Event{Kind: "cancelled", Detail: why}))
		}
	}
	return err
}

func (p *pursuit) viewFolder() string {
	return filepath.Join(p.Config.Worktrees(p.project), p.sprint.Name())
}

// assign returns an assignment on the goal itself, in a read-only checkout of its branch.
func (p *pursuit) assign(ctx context.Context, work gate.Work, phase, role string, limits config.Phase, job goalJob) (assignment, error) {
	repo := p.policy.Repo()
	repo.Untrusted = true
	checkout, err := repo.Pristine(ctx, p.viewFolder(), work.Commit, config.Created(p.policy.Settings.Setup))
	if err != nil {
		return assignment{}, err
	}
	// A reviewer has to be able to run the program. If set-up fails, the checks say so.
	spec := p.policy.Job("set-up", gate.Work{Task: work.Task, Claim: state.Claim{Worktree: checkout.Dir, GitDir: checkout.GitDir}})
	if spec.Salt = checkout.Dir; len(spec.Setup) > 0 {
		if _, _, err := p.Jobs.Run(ctx, p.who, spec, true); err != nil {
			return assignment{}, err
		}
		// The score is for this commit, whatever set-up did to its files.
		if err := checkout.Fill(ctx, work.Commit); err != nil {
			return assignment{}, err
		}
	}
	rules, err := houseRules(ctx, p.policy, state.Task{})
	limits.Model = cmp.Or(p.goal.Model, limits.Model)
	return assignment{policy: p.policy, sprint: p.sprint.ID, checkout: checkout, houseRules: rules, phase: phase, role: role, limits: limits, job: job}, err
}
