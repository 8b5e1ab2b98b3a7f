package hook

import (
	"bytes"
	"cmp"
	"context"
	"os"
	"regexp"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/state"
)

// lockMarks are what a lock leaves in a transcript: the context that [hook.bearings] gives, and use_client's result.
// Each begins with JSON of Claude Code's own, whose quotes nothing that was said or read can imitate.
var lockMarks = []string{
	`"hook_additional_context","content":\[(?:"(?:[^"\\]|\\.)*",)*"gaffer: client (?:[^"\\]|\\[^n])*\\nThis conversation is locked to ([^"/]+)/([^":]+):`,
	`"structuredContent":\{"project":"([^"/]+)/([^"]+)","locked":true`,
}

// followFork locks a fork to the client whose work it was copied from. In a new window only its
// transcript tells which, so until that does, or the person says, the fork may use no tool.
func (h *hook) followFork(ctx context.Context) error {
	var transcript []byte
	// Claude Code writes it soon after the first prompt, if it keeps one at all. Only a tool call has to wait.
	wait := time.Duration(0)
	if h.Name == preToolUse {
		wait = patience / 2
	}
	if proc.Await(proc.WithPatience(ctx, wait), nil, func() (bool, error) {
		var err error
		transcript, err = os.ReadFile(h.Transcript)
		return err == nil && bytes.Contains(transcript, []byte(h.PromptID)), nil
	}) != nil {
		return h.stillForked("its transcript cannot be read")
	}
	var lock string
	if client, name := lastLock(transcript); client != "" {
		s, err := h.studio(ctx)
		if err != nil {
			return err
		}
		project, err := state.Optional(s.DB.ProjectNamed(ctx, client, name))
		if project.ID == 0 {
			return cmp.Or(err, h.stillForked("the project that it was locked to has another name or is gone"))
		}
		lock = project.String()
	}
	h.conversation.Lock = cmp.Or(h.conversation.Lock, lock)
	return h.update(func(c *session.Conversation) { c.Lock, c.Forked = cmp.Or(c.Lock, lock), false })
}

// stillForked denies a tool call. Any other event goes on.
func (h *hook) stillForked(why string) error {
	if h.Name != preToolUse {
		return nil
	}
	return deny("this conversation is a copy of one that may hold a client's work, and %s; "+
		"ask the person to type /gaffer:use-client with its project, or with clear", why)
}

// lastLock returns the project in the last of a transcript's marks, if it has any.
func lastLock(transcript []byte) (client, project string) {
	latest := -1
	for _, mark := range lockMarks {
		for _, at := range regexp.MustCompile(mark).FindAllSubmatchIndex(transcript, -1) {
			if at[0] > latest {
				latest, client, project = at[0], string(transcript[at[2]:at[3]]), string(transcript[at[4]:at[5]])
			}
		}
	}
	return client, project
}
