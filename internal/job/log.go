package job

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/testreport"
)

// logFile keeps a job's output up to [limit.Log], and always its end. Commands that run at once share it.
type logFile struct {
	mu      sync.Mutex
	file    *os.File
	written int
	tail    proc.Tail
}

func createLog(path string) (*logFile, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	file, err := os.Create(path)
	return &logFile{file: file}, err
}

// Write never fails: trouble with the log must not change a command's exit code.
func (l *logFile) Write(p []byte) (int, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.written < limit.Log {
		_, _ = l.file.Write(p)
	}
	l.written += len(p)
	return l.tail.Write(p)
}

func (l *logFile) close() {
	if l.written > limit.Log {
		fmt.Fprintf(l.file, "\n[the output passed %d MiB; it ends:]\n%s\n", limit.Log>>20, &l.tail)
	}
	_ = l.file.Close()
}

// output takes one command's output to the log in whole lines, reading its tests' results on the way.
type output struct {
	log *logFile
	// prefix tells its lines from those of other commands.
	prefix  string
	pending []byte
	tail    proc.Tail
	report  testreport.Report
}

func (o *output) Write(p []byte) (int, error) {
	o.pending = append(o.pending, p...)
	for len(o.pending) > limit.LogLine && bytes.IndexByte(o.pending[:limit.LogLine+1], '\n') < 0 {
		o.flush(limit.LogLine)
	}
	if bytes.IndexByte(p, '\n') >= 0 {
		o.flush(bytes.LastIndexByte(o.pending, '\n') + 1)
	}
	return len(p), nil
}

func (o *output) flush(n int) {
	var lines []byte
	for line := range bytes.Lines(o.pending[:n]) {
		if line = o.report.Line(line); len(line) > 0 {
			_, _ = o.tail.Write(line)
			lines = append(append(append(lines, o.prefix...), bytes.TrimSuffix(line, []byte("\n"))...), '\n')
		}
	}
	_, _ = o.log.Write(lines)
	o.pending = append(o.pending[:0], o.pending[n:]...)
}

func (o *output) close() {
	o.flush(len(o.pending))
	o.report.End()
}
