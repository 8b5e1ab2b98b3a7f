package claude

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// child is what watch needs of a claude.
type child interface {
	io.Reader
	// stop brings the output to its end soon.
	stop()
	// exit may be asked once the output has ended.
	exit() exit
}

type exit struct {
	clean, terminated bool
	message           string
}

// haltError is gaffer's own reason to end a run.
type haltError struct {
	ending Ending
	detail string
}

func (h haltError) Error() string { return h.detail }

func (l Launch) watch(ctx context.Context, c child) Result {
	ctx, halt := context.WithCancelCause(ctx)
	defer halt(nil)
	defer context.AfterFunc(ctx, c.stop)()

	timeLimit, stallLimit := cmp.Or(l.TimeLimit, defaultTimeLimit), cmp.Or(l.StallLimit, defaultStallLimit)
	clock := time.AfterFunc(timeLimit, func() { halt(haltError{TimedOut, fmt.Sprintf("the run passed its limit of %s", timeLimit)}) })
	defer clock.Stop()
	stall := time.AfterFunc(stallLimit, func() { halt(haltError{Stalled, fmt.Sprintf("claude was silent for %s", stallLimit)}) })
	defer stall.Stop()

	s := stream{launch: l, halt: halt}
	record := transcript{to: l.Transcript}
	var garbage, total int
	readLines(c, func(line []byte) {
		var e event
		if garbage += len(line); e.parse(line) {
			garbage = 0
			stall.Reset(stallLimit)
			s.take(e)
		}
		if e.Type != "stream_event" {
			record.write(line)
		}
		s.garbled = garbage > 0
		if total += len(line); garbage > limit.AgentGarbage || total > limit.AgentOutput {
			halt(haltError{Unreadable, "claude printed far more than a run can hold"})
		}
	})

	result := s.result(c.exit())
	if cause := context.Cause(ctx); cause != nil {
		reason := haltError{Stopped, cause.Error()}
		errors.As(cause, &reason)
		result.Ending, result.Detail, result.Output, result.ResetsAt = reason.ending, reason.detail, nil, time.Time{}
	}
	return result
}

// readLines hands over each line with its line break. One that is too long
// comes in pieces, which are no JSON.
func readLines(r io.Reader, each func(line []byte)) {
	lines := bufio.NewScanner(r)
	lines.Buffer(make([]byte, 64<<10), limit.AgentLine)
	searched := 0
	lines.Split(func(data []byte, atEOF bool) (int, []byte, error) {
		end := len(data)
		if i := bytes.IndexByte(data[searched:], '\n'); i >= 0 {
			end = searched + i + 1
		} else if end == 0 || !atEOF && end < limit.AgentLine {
			searched = end
			return 0, nil, nil
		}
		searched = 0
		return end, data[:end], nil
	})
	for lines.Scan() {
		each(lines.Bytes())
	}
}

// transcript writes until it is full or a write fails. Neither harms the run.
type transcript struct {
	to   io.Writer
	size int
}

func (t *transcript) write(line []byte) {
	if t.to == nil {
		return
	}
	if t.size += len(line); t.size > limit.Log {
		line = []byte(`{"type":"transcript_full"}` + "\n")
	}
	if _, err := t.to.Write(line); err != nil || t.size > limit.Log {
		t.to = nil
	}
}
