package importer

import (
	"fmt"
	"path/filepath"
	"strings"
)

// Log is what an import tells the person. Each entry is one line.
type Log struct {
	// Source says what was read, and Next what the person can do now, if anything.
	Source, Next string
	// Done is what gaffer gained, Notes what it did not take as typed, and Skipped what it left out.
	Done, Notes, Skipped []string

	dir string
}

func (l *Log) did(format string, args ...any) { l.Done = append(l.Done, fmt.Sprintf(format, args...)) }

func (l *Log) note(place, format string, args ...any) {
	l.Notes = append(l.Notes, l.entry(place, fmt.Sprintf(format, args...)))
}

func (l *Log) skip(place, format string, args ...any) {
	l.Skipped = append(l.Skipped, l.entry(place, fmt.Sprintf(format, args...)))
}

// entry names files from the top of the source.
func (l *Log) entry(place, text string) string {
	top := l.dir + string(filepath.Separator)
	return strings.NewReplacer("\n", "; ", "\r", "").Replace(strings.TrimPrefix(place, top) + ": " + strings.TrimPrefix(text, place+": "))
}
