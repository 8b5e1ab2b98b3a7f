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

// Name returns the sprint's name within its project, such as sprint-007.
func (s Sprint) Name() string { return fmt.Sprintf("sprint-%03d", s.Number) }

// Open reports whether the sprint exists and has not been closed.
func (s Sprint) Open() bool { return s.ID != 0 && s.ClosedAt == 0 }

// Ref returns the id by which the sprint is known outside its project.
func (s Sprint) Ref(p Project) string { return p.String() + "/" + s.Name() }
