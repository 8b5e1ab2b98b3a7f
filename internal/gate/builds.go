package gate

import "github.com/gaffer-mcp/gaffer/state"

// BuildsOn reports whether a task's branch would have another's delivery, though nobody has merged it yet.
func BuildsOn(task, other state.Task) bool {
	return other.ProjectID == task.ProjectID && other.Landed != "" && other.MergedAt == 0 && waitsForNeeds(task, []state.Task{other}) == ""
}
