package hook

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"regexp"

	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/state"
)

// lockMarks are what a lock leaves in a transcript: the context that [hook.bearings] gives, and use_client's result.
// Each begins with JSON of Claude Code's own, whose quotes nothing that was said or read can imitate.
var lockMarks = []string{
	`"hook_additional_context","content":\[(?:"(?:[^"\\]|\\.)*",)*"gaffer: client (?:[^"\\]|\\[^n])*\\nThis conversation is locked to ([^"/]+)/([^":]+):`,
	`"structuredContent":\{"project":"([^"/]+)/([^"]+)","locked":true`,
}

// followFork locks a fork to the client whose work it was copied from. In a new
// window only its transcript tells which, and Claude Code writes that after the first prompt.
func (h *hook) followFork(ctx context.Context) error {
	transcript, err := os.ReadFile(h.Transcript)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	var lock string
	var latest int
	for _, mark := range lockMarks {
		for _, at := range regexp.MustCompile(mark).FindAllSubmatchIndex(transcript, -1) {
			if at[0] < latest {
				continue
			}
			s, err := h.studio(ctx)
			if err != nil {
				return err
			}
			project, err := state.Optional(s.DB.ProjectNamed(ctx, string(transcript[at[2]:at[3]]), string(transcript[at[4]:at[5]])))
			if err != nil {
				return err
			} else if project.ID != 0 {
				lock, latest = project.String(), at[0]
			}
		}
	}
	h.conversation.Lock = cmp.Or(h.conversation.Lock, lock)
	return h.update(func(c *session.Conversation) { c.Lock, c.Forked = cmp.Or(c.Lock, lock), false })
}
