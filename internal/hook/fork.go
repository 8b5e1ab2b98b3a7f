package hook

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"regexp"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/state"
)

// lockMarks are what a lock leaves in a transcript: the context that [hook.bearings] gives, and use_client's result.
// Each begins with JSON of Claude Code's own, whose quotes nothing that was said or read can imitate.
var lockMarks = []string{
	`"hook_additional_context","content":\[(?:"(?:[^"\\]|\\.)*",)*"gaffer: client (?:[^"\\]|\\[^n])*\\nThis conversation is locked to ([^"/]+)/([^":]+):`,
	`"structuredContent":\{"project":"([^"/]+)/([^"]+)","locked":true`,
}

// followFork locks a fork to the client whose work it was copied from. In a new window only its transcript tells which.
func (h *hook) followFork(ctx context.Context) error {
	transcript, written := h.history()
	// Claude Code writes it soon after the first prompt, if it keeps one at all. Only a tool call has to wait.
	for end := time.Now().Add(patience / 2); !written && h.Name == preToolUse && time.Now().Before(end); {
		time.Sleep(20 * time.Millisecond)
		transcript, written = h.history()
	}
	if !written && h.Name != preToolUse {
		return nil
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

// history returns the transcript, and whether that has got as far as the present prompt.
func (h *hook) history() (transcript []byte, written bool) {
	transcript, err := os.ReadFile(h.Transcript)
	return transcript, err == nil && bytes.Contains(transcript, []byte(h.PromptID))
}
