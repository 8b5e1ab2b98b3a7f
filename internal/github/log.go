package github

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"regexp"
	"strings"
	"sync"
)

// mostTail is the size in bytes of a log's tail.
const mostTail = 4000

// clutter is the time before each line of an Actions log, and the codes that colour it.
var clutter = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z |\x1b\[[\d;]*[A-Za-z]`)
})

// logTail returns the end of a job's log, in constant memory. The log goes on
// after a failure with the runner's cleaning up, so it ends at the last error if it marks one.
func logTail(log io.Reader) (string, error) {
	const kept = 4 * mostTail // clutter is taken out afterwards
	var recent, atError []byte
	for lines := bufio.NewReader(log); ; {
		line, err := lines.ReadSlice('\n')
		if recent = append(recent, line...); len(recent) > 2*kept {
			recent = append(recent[:0], recent[len(recent)-kept:]...)
		}
		if bytes.Contains(line, []byte("##[error]")) {
			atError = append(atError[:0], recent...)
		}
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return "", err
		}
	}
	if atError != nil {
		recent = atError
	}
	text := clutter().ReplaceAll(recent, nil)
	if len(text) > mostTail {
		// A line that is cut could show the end of a token, where no redaction would know it.
		text = text[len(text)-mostTail:]
		text = text[bytes.IndexAny(text, "\n ")+1:]
	}
	return strings.ToValidUTF8(strings.TrimSpace(string(text)), ""), nil
}
