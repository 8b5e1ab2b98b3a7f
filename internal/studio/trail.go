package studio

import (
	"context"
	"fmt"
	"math"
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
	return s.HistoryPast(ctx, task, math.MaxInt)
}

// HistoryPast returns the start of [Studio.History]: more than size bytes of it, or all.
func (s *Studio) HistoryPast(ctx context.Context, task state.Task, size int) (string, error) {
	const shortestLine = len("2006-01-02T15:04:05Z T1\n")
	events, err := s.DB.TaskEvents(ctx, task.ProjectID, task.ID, int64(size/shortestLine+1))
	var text strings.Builder
	for i := 0; i < len(events) && text.Len() <= size; i++ {
		fmt.Fprintln(&text, LineOf(events[i]))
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
