package hook

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"regexp"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/disk"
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
	var seen history
	// Claude Code writes it soon after the first prompt, if it keeps one at all. Only a tool call has to wait.
	wait := time.Duration(0)
	if h.Name == preToolUse {
		wait = patience / 2
	}
	if proc.Await(proc.WithPatience(ctx, wait), nil, func() (bool, error) {
		seen = readHistory(h.Transcript, h.PromptID)
		return seen.current, nil
	}) != nil {
		return h.stillForked("its transcript cannot be read")
	}
	var lock string
	if seen.client != "" {
		s, err := h.studio(ctx)
		if err != nil {
			return err
		}
		project, err := state.Optional(s.DB.ProjectNamed(ctx, seen.client, seen.project))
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

// history is what a transcript tells.
type history struct {
	// client and project are those of its last lock, if it has one.
	client, project string
	// current is set if it could be read, and has got as far as the present prompt.
	current bool
}

// readHistory holds one line at a time, since a transcript can have hundreds of megabytes.
func readHistory(transcript, promptID string) (seen history) {
	file, err := disk.Open(transcript)
	if err != nil {
		return seen
	}
	defer file.Close()
	var marks []*regexp.Regexp
	for _, mark := range lockMarks {
		marks = append(marks, regexp.MustCompile(mark))
	}
	for lines := bufio.NewReader(file); err == nil; {
		var line []byte
		line, err = lines.ReadBytes('\n')
		seen.current = seen.current || bytes.Contains(line, []byte(promptID))
		for _, mark := range marks {
			if lock := mark.FindSubmatch(line); lock != nil {
				seen.client, seen.project = string(lock[1]), string(lock[2])
			}
		}
	}
	seen.current = seen.current && errors.Is(err, io.EOF)
	return seen
}
