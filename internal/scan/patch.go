package scan

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"iter"
	"strconv"
	"strings"
)

// pieceSize is the most of one line that is read at once.
const pieceSize = 64 << 10

type eventKind int

const (
	nothing eventKind = iota
	commitStart
	messageLine
	fileStart
	binaryNote
	hunkStart
	contextLine
	addedLine
	removedLine
)

// change names a file before and after. A side on which it is absent is empty.
type change struct{ from, to string }

func (c change) name() string { return cmp.Or(c.to, c.from) }

// event is one step through a patch. A long line arrives as several events.
type event struct {
	kind   eventKind
	commit string
	file   change
	line   int    // of a hunk: its first line in the new file
	text   []byte // a line with its end, or a hunk's heading; valid until the next event
}

// events walks the output of `git diff-tree -p` or `git log -p`.
func events(r io.Reader) iter.Seq2[event, error] {
	return func(yield func(event, error) bool) {
		in := bufio.NewReaderSize(r, pieceSize)
		var p parser
		for midLine := false; ; {
			piece, readErr := in.ReadSlice('\n')
			cut := errors.Is(readErr, bufio.ErrBufferFull)
			if readErr != nil && !cut && !errors.Is(readErr, io.EOF) {
				yield(event{}, fmt.Errorf("read the patch: %w", readErr))
				return
			}
			if p.inHeader && !midLine && endsHeader(piece) {
				p.inHeader = false
				if !yield(event{kind: fileStart, commit: p.commit, file: p.file}, nil) {
					return
				}
			}
			if len(piece) == 0 {
				return
			}
			if midLine {
				p.text = piece
			} else if err := p.parse(piece); err != nil {
				yield(event{}, err)
				return
			}
			wanted := p.kind != nothing && (!midLine || p.kind != hunkStart)
			if wanted && !yield(p.event, nil) {
				return
			}
			midLine = cut
		}
	}
}

// parser holds the event of the latest line, and the part of the patch that it is in.
type parser struct {
	event
	inHeader, inHunk bool
}

func endsHeader(line []byte) bool {
	return len(line) == 0 || hasPrefix(line, "@@") || hasPrefix(line, "diff ") ||
		hasPrefix(line, "commit ") || hasPrefix(line, "Binary files ") || hasPrefix(line, "GIT binary patch")
}

func hasPrefix(line []byte, prefix string) bool { return bytes.HasPrefix(line, []byte(prefix)) }

// parse reads the start of a line. Content cannot pose as structure, because
// git marks each line of a hunk and indents each line of a message.
func (p *parser) parse(line []byte) error {
	p.kind, p.text = nothing, line[1:]
	switch {
	case p.inHunk && line[0] == '+':
		p.kind = addedLine
	case p.inHunk && line[0] == '-':
		p.kind = removedLine
	case p.inHunk && line[0] == ' ':
		p.kind = contextLine
	case p.inHunk && line[0] == '\n': // diff.suppressBlankEmpty
		p.kind, p.text = contextLine, line
	case p.inHunk && line[0] == '\\': // "No newline at end of file"
	case p.file == change{} && (line[0] == '\n' || hasPrefix(line, "    ")):
		p.kind, p.text = messageLine, bytes.TrimPrefix(line, []byte("    "))
	default:
		p.inHunk = false
		return p.parseHeader(strings.TrimSuffix(string(line), "\n"))
	}
	return nil
}

func (p *parser) parseHeader(line string) error {
	word, rest, _ := strings.Cut(line, " ")
	second, value, _ := strings.Cut(rest, " ")
	switch word {
	case "commit":
		p.event = event{kind: commitStart, commit: second}
	case "diff":
		if second != "--git" {
			return errors.New("a combined diff cannot be scanned; run git with --diff-merges=remerge")
		}
		// The two names are equal, unless "rename" or "copy" lines follow and correct them.
		name := strings.TrimPrefix(unquote(strings.TrimPrefix(value[len(value)/2:], " ")), "b/")
		p.file, p.inHeader = change{name, name}, true
	case "diff:":
		return fmt.Errorf("commit %.12s merges more than two branches, which cannot be scanned; merge them one at a time", p.commit)
	case "new":
		if second == "file" {
			p.file.from = ""
		}
	case "deleted":
		p.file.to = ""
	case "rename", "copy":
		if second == "from" {
			p.file.from = unquote(value)
		} else {
			p.file.to = unquote(value)
		}
	case "Binary", "GIT":
		p.kind = binaryNote
	case "@@":
		if _, err := fmt.Sscanf(value, "+%d", &p.line); err != nil {
			return fmt.Errorf("the patch of %q has a broken hunk header: %w", p.file.name(), err)
		}
		_, heading, _ := strings.Cut(value, "@@ ")
		p.kind, p.text, p.inHunk = hunkStart, []byte(heading), true
	}
	return nil
}

// unquote undoes the C quoting that git gives to unusual file names.
func unquote(name string) string {
	if plain, err := strconv.Unquote(name); err == nil && name[0] == '"' {
		return plain
	}
	return name
}
