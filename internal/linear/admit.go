package linear

import (
	"context"
	"slices"

	"github.com/gaffer-mcp/gaffer/state"
)

// admit applies news to an issue that has no task. It files one if the issue is
// gaffer's to do and its project is clear; if that is not, the issue waits for a person.
func (h *hearing) admit(ctx context.Context) error {
	switch {
	case h.Issue.ID == "" || h.Kind == commented || isTracker(h.Issue):
		return nil
	case h.Kind == stopped:
		h.known.Unrouted, h.known.Session = false, ""
		return nil
	case h.Session != "":
		h.fillIn(ctx)
		h.known.Session = h.Session
	}
	fresh := h.takeIfNewer()
	given := !h.seen.closed() && (h.known.Mark != "" || h.known.Session != "")
	switch {
	case !fresh && h.Kind == changed:
		return nil
	case !given && h.Kind != pulled:
		// Its time alone is kept, by which a late assignment is known to be overtaken.
		h.known = state.LinearIssue{ID: h.Issue.ID, Seen: encode(issue{UpdatedAt: h.seen.UpdatedAt})}
		return nil
	case h.Project == 0:
		h.known.Unrouted, h.known.Client = true, h.Holder.Client
		return nil
	}
	if err := h.file(ctx, given); err != nil {
		return err
	}
	h.known.TaskID, h.known.Unrouted = h.task.ID, false
	if !given {
		return nil
	}
	// The key may have named a task that somebody filed by hand.
	if err := h.resume(ctx, true, false); err != nil {
		return err
	}
	return h.note(ctx)
}

func (h *hearing) file(ctx context.Context, unattended bool) (err error) {
	if h.project, err = h.box.DB.Project(ctx, h.Project); err != nil {
		return err
	}
	d, why := h.seen.draft(), ""
	if !h.free && slices.Contains(h.Askable, h.Project) {
		why = unasked
	}
	// Where the key is missing or is another issue's task, the issue's id stands in for it.
	for _, d.Key = range []string{d.Key, state.InnerKey(h.Issue.ID, 1)} {
		if d.Key == "" {
			continue
		}
		if h.task, err = h.box.FileIssue(ctx, fromLinear, h.project, d, unattended, why); err != nil {
			return err
		}
		if other, err := state.Optional(h.box.DB.LinearIssueOf(ctx, h.task.ID)); other.ID == "" {
			return err
		}
	}
	return nil
}
