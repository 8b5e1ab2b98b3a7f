package job

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// tailSize is how many bytes of a failed command's output a result quotes.
const tailSize = 4000

// logFile keeps a job's output up to [limit.Log], and always its end.
type logFile struct {
	file    *os.File
	written int
	tail    []byte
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
	if l.written < limit.Log {
		_, _ = l.file.Write(p)
	}
	l.written += len(p)
	l.tail = append(l.tail, p[max(0, len(p)-tailSize):]...)
	l.tail = l.tail[max(0, len(l.tail)-tailSize):]
	return len(p), nil
}

func (l *logFile) begin(command string) {
	fmt.Fprintf(l, "$ %s\n", command)
	l.tail = nil
}

// end returns the end of the current command's output.
func (l *logFile) end() string { return strings.TrimSpace(strings.ToValidUTF8(string(l.tail), "")) }

func (l *logFile) close() {
	if l.written > limit.Log {
		fmt.Fprintf(l.file, "\n[the output passed %d MiB; it ends:]\n%s\n", limit.Log>>20, l.end())
	}
	_ = l.file.Close()
}
