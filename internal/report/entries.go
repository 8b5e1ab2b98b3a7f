package report

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// ParseMinutes reads a length of time of up to a day: 1h30m, 1.5h, 90m or 1:30.
func ParseMinutes(typed string) (Minutes, error) {
	text := strings.NewReplacer(" ", "", ",", ".", "min", "m").Replace(strings.ToLower(typed))
	if hours, minutes, ok := strings.Cut(text, ":"); ok && len(minutes) == 2 && minutes < "60" {
		text = hours + "h" + minutes + "m"
	}
	length, err := time.ParseDuration(text)
	if err != nil || length < time.Minute || length > limit.TimeEntry {
		return 0, fmt.Errorf("%.40q is not a length of time from 1m to 24h; write it like 1h30m, 1.5h, 90m or 1:30", typed)
	}
	return Minutes(length.Round(time.Minute) / time.Minute), nil
}

// AddTime stores a manual entry for a date, which is today if it is zero. The task is optional.
func AddTime(ctx context.Context, s *studio.Studio, who state.Actor, project state.ProjectID, task state.TaskID,
	date time.Time, length Minutes, note string,
) (entry state.TimeEntry, err error) {
	date, note = state.Noon(cmp.Or(date, time.Now())), oneLine(note)
	switch {
	case date.After(state.Noon(time.Now())):
		return entry, fmt.Errorf("%s is in the future; enter the time once it is spent", day(date))
	case note == "":
		return entry, errors.New("the note is empty; say what the time was for, in words for the client")
	case utf8.RuneCountInString(note) > limit.Title:
		return entry, fmt.Errorf("the note has more than %d characters; shorten it", limit.Title)
	}
	err = s.DB.Write(ctx, who, func(tx *state.Tx) (err error) {
		entry, err = tx.AddTimeEntry(ctx, state.AddTimeEntryParams{ProjectID: project, TaskID: task, Day: isoDay(date), Minutes: int64(length), Note: note})
		return cmp.Or(err, audit(ctx, tx, "time added", entry))
	})
	return entry, err
}

// RemoveTime takes a manual entry back. The audit trail keeps what it said.
func RemoveTime(ctx context.Context, s *studio.Studio, who state.Actor, id int64) (entry state.TimeEntry, err error) {
	err = s.DB.Write(ctx, who, func(tx *state.Tx) (err error) {
		if entry, err = state.Optional(tx.DropTimeEntry(ctx, id)); entry.ID == 0 {
			return cmp.Or(err, fmt.Errorf("there is no time entry %d; gaffer time list shows their numbers", id))
		}
		return audit(ctx, tx, "time removed", entry)
	})
	return entry, err
}

func audit(ctx context.Context, tx *state.Tx, kind string, e state.TimeEntry) error {
	return tx.Record(ctx, state.Event{ProjectID: e.ProjectID, Kind: kind, Detail: fmt.Sprintf("entry %d, %s on %s: %s", e.ID, Minutes(e.Minutes), e.Day, e.Note)})
}

// TimeEntries returns a project's manual entries in a period, and that period with its defaults filled in.
func TimeEntries(ctx context.Context, s *studio.Studio, project state.Project, p Period) ([]state.TimeEntry, Period, error) {
	p, err := p.settled()
	if err != nil {
		return nil, p, err
	}
	entries, err := s.DB.ClientTimeEntries(ctx, project.Client, isoDay(p.First), isoDay(p.Last))
	return slices.DeleteFunc(entries, func(e state.TimeEntry) bool { return e.ProjectID != project.ID }), p, err
}
