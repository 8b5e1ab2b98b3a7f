package state

import "fmt"

type (
	// ProjectID identifies a project's row. People use [Project.String].
	ProjectID int64
	// SprintID identifies a sprint's row. A later sprint has a greater one.
	SprintID int64
)

// String returns the name that people use: client/project.
func (p Project) String() string { return p.Client + "/" + p.Name }

// Name returns the sprint's name within its project, such as sprint-007 or goal-002.
func (s Sprint) Name() string { return fmt.Sprintf("%s-%03d", s.Kind, s.Number) }

// Open reports whether the sprint exists and has not been closed.
func (s Sprint) Open() bool { return s.ID != 0 && s.ClosedAt == 0 }

// Ref returns the id by which the sprint is known outside its project.
func (s Sprint) Ref(p Project) string { return p.String() + "/" + s.Name() }

// SprintKind tells the sprints that people plan from those that goals plan for themselves.
type SprintKind string

const (
	// PlannedSprint is one of a series: one is open at a time, and each builds on the last.
	PlannedSprint SprintKind = "sprint"
	// GoalSprint stands apart from every other sprint.
	GoalSprint SprintKind = "goal"
)
