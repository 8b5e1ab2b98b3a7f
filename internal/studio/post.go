package studio

import (
	"cmp"
	"context"
	"strings"

	"github.com/gaffer-mcp/gaffer/state"
)

// Post files a drafted task that another system knows by issueID, which is its
// key. If the project has that key already, task becomes the one that has it.
func (c *Change) Post(ctx context.Context, task *state.Task, issueID string) (filed bool, err error) {
	known, err := state.Optional(c.TaskKeyed(ctx, c.Policy.Project.ID, task.Key))
	if known.ID != 0 || err != nil {
		*task = known
		return false, err
	}
	if err := c.file(ctx, task); err != nil {
		return false, err
	}
	return true, cmp.Or(c.Note(ctx, task.ID, "posted", strings.TrimSpace(issueID)), c.depend(ctx, task, nil, nil))
}
