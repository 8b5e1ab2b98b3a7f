package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// autopilotQueue is queue.json. Its tasks are read one by one, since the server stored whatever was posted.
type autopilotQueue struct {
	Pending []json.RawMessage `json:"pending"`
	Failed  []json.RawMessage `json:"failed"`
	// Active is a JavaScript Map: pairs of id and task.
	Active    [][2]json.RawMessage    `json:"active"`
	Completed []struct{ IssueID any } `json:"completed"`
}

type autopilotTask struct {
	IssueID     string   `json:"issueId"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Tags        []string `json:"tags"`
	Priority    string   `json:"priority"`
	Error       string   `json:"error"`

	drafted state.Task
	failed  bool
}

// autopilot files the unfinished tasks. Completed ones are left out, since nothing proves them.
func (in intake) autopilot(ctx context.Context, file stateFile) error {
	var old autopilotQueue
	if err := file.decode(&old); err != nil {
		return err
	}
	project, err := in.named(ctx)
	if err = cmp.Or(err, checkSize(len(old.Active)+len(old.Pending)+len(old.Failed))); err != nil {
		return err
	}
	tasks, filed := in.unfinished(file, old), map[state.TaskState]int{}
	var waiting []state.TaskID
	err = in.studio.Change(ctx, state.Gaffer, project, func(c *studio.Change) error {
		for _, t := range tasks {
			task := t.drafted
			isNew, err := c.Post(ctx, &task, t.IssueID)
			if isNew && t.failed && err == nil {
				why := limit.Clip("it failed in the Autopilot Server: "+t.Error, limit.Criterion)
				err = c.Move(ctx, &task, state.Failed, state.Event{Kind: "failed", Detail: why})
			}
			if err != nil {
				return err
			}
			if isNew {
				filed[task.State]++
			}
			if task.State == state.Pending && !task.Unattended {
				waiting = append(waiting, task.ID)
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	in.didFile(project, filed)
	if len(old.Completed) > 0 {
		in.note(file.path, "left out %s", words.Count(len(old.Completed), "completed task"))
	}
	return in.offerToWorkers(ctx, project, waiting)
}

// unfinished returns the tasks in the order in which the server would take them up, and then those that failed.
func (in intake) unfinished(file stateFile, old autopilotQueue) (tasks []autopilotTask) {
	completed := map[string]bool{}
	for _, t := range old.Completed {
		completed[fmt.Sprint(t.IssueID)] = true
	}
	add := func(list string, i int, raw json.RawMessage) {
		place := fmt.Sprintf("%s: %s task %d", file.path, list, i+1)
		if t, err := in.draft(place, raw); err != nil {
			in.skip(place, "%v", err)
		} else if t.failed = list == "failed"; !t.failed || !completed[t.IssueID] {
			tasks = append(tasks, t)
		}
	}
	for i, pair := range old.Active {
		add("active", i, pair[1])
	}
	for i, raw := range old.Pending {
		add("pending", i, raw)
	}
	for i, raw := range old.Failed {
		add("failed", i, raw)
	}
	return tasks
}

func (in intake) draft(place string, raw json.RawMessage) (t autopilotTask, err error) {
	if err := json.Unmarshal(raw, &t); err != nil {
		return t, plainly(err)
	}
	if strings.TrimSpace(t.IssueID) == "" {
		return t, errors.New("it has no issueId; give it one")
	}
	if _, err := state.ParsePriority(t.Priority); err != nil {
		in.note(place, "its priority %.20q is taken as normal", t.Priority)
		t.Priority = ""
	}
	t.drafted, err = in.studio.Drafted(studio.Draft{Key: t.IssueID, Title: t.Title, Description: t.Description, Tags: t.Tags, Priority: t.Priority})
	return t, err
}

// offerToWorkers hands tasks over only when asked to, since running workers would start on them at once.
func (in intake) offerToWorkers(ctx context.Context, project state.Project, ids []state.TaskID) error {
	if len(ids) == 0 {
		return nil
	}
	if !in.options.Unattended {
		in.Next = "No agent was started. To give the pending tasks to the workers, import again with --unattended."
		return nil
	}
	slices.Sort(ids) // the server's queue could hold one issue twice
	given, err := in.studio.HandOver(ctx, state.Gaffer, project, slices.Compact(ids))
	idle, idleErr := in.studio.Idle(ctx, project)
	in.did("%s: %s given to the workers", project, words.Count(len(given), "task"))
	in.Next = "Next: " + cmp.Or(idle, "gaffer progress")
	return cmp.Or(err, idleErr)
}
