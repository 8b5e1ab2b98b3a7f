package studio

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// EventLine is an entry of the audit trail.
type EventLine struct {
	At   string `json:"at"`
	Who  string `json:"who"`
	Task string `json:"task,omitempty"`
	What string `json:"what"`
	Tree string `json:"tree,omitempty"`
}

// LineOf returns an event as answers show it.
func LineOf(e state.Event) EventLine {
	line := EventLine{At: e.CreatedAt.String(), Who: e.Actor, What: e.Kind, Tree: e.Tree}
	if e.Detail != "" {
		line.What += ": " + e.Detail
	}
	if e.TaskID != 0 {
		line.Task = e.TaskID.String()
	}
	return line
}

// Trail returns the latest of a project's events since an instant, oldest first. With no instant there are none.
func (s *Studio) Trail(ctx context.Context, project state.Project, since state.Time, most int64) (lines []EventLine, err error) {
	if since == 0 {
		return nil, nil
	}
	events, err := s.DB.EventsSince(ctx, project.ID, since, most)
	for _, event := range slices.Backward(events) {
		lines = append(lines, LineOf(event))
	}
	return lines, err
}

// History returns a task's audit trail, a line for each event.
func (s *Studio) History(ctx context.Context, task state.Task) (string, error) {
	events, err := s.DB.TaskEvents(ctx, task.ProjectID, task.ID)
	var text strings.Builder
	for _, event := range events {
		fmt.Fprintln(&text, LineOf(event))
	}
	return text.String(), err
}

func (e EventLine) String() string {
	line := words.OneLine(strings.Join([]string{e.At, e.Who, e.Task, e.What}, " "))
	if e.Tree != "" {
		line += fmt.Sprintf(" [tree %.12s]", e.Tree)
	}
	return line
}
