package state

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// TaskID identifies a task across all projects. It is never reused.
type TaskID int64

// String returns the id as people see it, such as T12.
func (id TaskID) String() string { return "T" + strconv.FormatInt(int64(id), 10) }

// ParseTaskID reads T12, t12, #12 or 12.
func ParseTaskID(typed string) (TaskID, bool) {
	n, err := strconv.ParseUint(strings.TrimLeft(strings.TrimSpace(typed), "#Tt"), 10, 63)
	return TaskID(n), err == nil
}

// TaskState is where a task stands.
//
//	pending ──claim──▶ active ──deliver──▶ in_review ──merge──▶ completed
//	   ▲ ▲──release──────┘│ └──deliver in a sprint, or with no code──▶ ┘
//	   └──── blocked, failed, cancelled ◀┘
type TaskState string

// The states of a task.
const (
	Pending   TaskState = "pending"
	Active    TaskState = "active"
	InReview  TaskState = "in_review"
	Completed TaskState = "completed"
	Blocked   TaskState = "blocked"
	Failed    TaskState = "failed"
	Cancelled TaskState = "cancelled"
)

// TaskStates returns every state, those that most need attention first.
func TaskStates() []TaskState {
	return []TaskState{Active, Blocked, Failed, Pending, InReview, Completed, Cancelled}
}

// Unfinished reports whether work on a task in this state is still to come.
func (s TaskState) Unfinished() bool { return s != InReview && !s.final() }

// Delivered reports whether the studio's part is done, merged or not.
func (s TaskState) Delivered() bool { return s == InReview || s == Completed }

func (s TaskState) final() bool { return s == Completed || s == Cancelled }

// Priority orders the queue. The lowest value goes first.
type Priority int64

var priorities = []string{"critical", "high", "normal", "low"}

// The priorities that code refers to by name.
const (
	Critical Priority = 0
	Normal   Priority = 2
	Low      Priority = 3
)

// ParsePriority reads a priority's name. No name means normal.
func ParsePriority(typed string) (Priority, error) {
	if typed == "" {
		return Normal, nil
	}
	name, err := words.Choose("priority", typed, priorities...)
	return Priority(slices.Index(priorities, name)), err
}

func (p Priority) String() string { return priorities[p] }

// Ready reports whether the task can be claimed.
func (t Task) Ready() bool { return t.State == Pending && t.Waits == "" }

// Criteria returns what QA must answer. A task with none has its title as the one.
func (t Task) Criteria() []string {
	if len(t.Acceptance) == 0 {
		return []string{t.Title}
	}
	return t.Acceptance
}

// Tagged reports whether the task has any of the tags.
func (t Task) Tagged(tags ...string) bool {
	return slices.ContainsFunc(t.Tags, func(tag string) bool { return slices.Contains(tags, tag) })
}

// Move takes a task to another state and records why, provided that the task
// is still in the state in which the caller saw it. Leaving the active state
// is the caller's cue to end or lapse the claim.
func (tx *Tx) Move(ctx context.Context, t *Task, to TaskState, event Event) error {
	waits := ""
	if to == Blocked || to == Failed {
		waits = event.Detail
	}
	moved, err := tx.setState(ctx, to, waits, t.ID, t.State)
	if err != nil {
		return err
	}
	if moved == 0 {
		return fmt.Errorf("task %s is no longer %s: another call changed it; see get_task", t.ID, t.State)
	}
	t.State, t.Waits = to, waits
	event.ProjectID, event.TaskID = t.ProjectID, t.ID
	return tx.Record(ctx, event)
}

// The words that begin the reason of a blocked or failed task.
const (
	// Asks comes before a worker's question.
	Asks = "it asks: "
	// IsBlocked comes before a reason that anybody else gave.
	IsBlocked = "it is blocked: "
	// HasFailed comes before the reason why a worker gave up.
	HasFailed = "it failed: "
)

// InCircle is in the reason of a task whose blockers in Linear lead back to it. The query TasksInCircles has the same words.
const InCircle = "in a circle"

// AwaitsAnswer reports whether somebody blocked the task in words that a reply
// can settle. One that is blocked for want of a signature stays so until it has that.
func (t Task) AwaitsAnswer() bool {
	return t.State == Blocked && (strings.HasPrefix(t.Waits, Asks) || strings.HasPrefix(t.Waits, IsBlocked))
}
