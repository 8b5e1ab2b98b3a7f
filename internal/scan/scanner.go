package scan

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Text is searched in overlapping windows. Each window reports only the matches
// that start between its margins, so none is cut short or reported twice.
const (
	windowSize  = 512 << 10
	leftMargin  = 1 << 10
	rightMargin = 32 << 10 // longer than any private key
)

// match is a stretch of text that one of the finders objects to.
type match struct {
	start, end              int
	kind, what, fingerprint string
}

// source is where the text in the window comes from.
type source struct {
	commit string
	label  string // what findings call it
	path   string // empty unless it is a file
	binary bool
}

// scanner gathers consecutive lines into a window and runs the finders over it.
type scanner struct {
	secrets *secretFinder
	names   *nameFinder
	homes   homeFinder

	source   source
	window   []byte
	added    []bool // for each byte of the window
	line     int    // of the window's first byte
	reported int    // where the previous window's share of this one ends
	findings []Finding
}

func newScanner(rules Rules) (*scanner, error) {
	secrets, err := newSecretFinder(rules.Tokens, rules.Allow)
	if err != nil {
		return nil, err
	}
	return &scanner{
		secrets: secrets,
		names:   newNameFinder(rules.Names, rules.Allow),
		homes:   newHomeFinder(rules.Homes, rules.Allow),
		line:    1,
	}, nil
}

func (s *scanner) full() bool { return len(s.findings) >= limit.Findings }

func (s *scanner) finish() []Finding {
	s.seek(1)
	return s.findings
}

func (s *scanner) open(src source) {
	s.seek(1)
	s.source = src
}

// openFile starts on a changed file and judges its name.
func (s *scanner) openFile(commit string, file change) {
	s.open(source{commit: commit, label: file.to, path: file.to})
	if file.to == "" {
		return
	}
	matches := s.secrets.findByPath(file.to)
	if file.to != file.from {
		inName := s.secrets.find(file.to, "")
		for _, m := range inName {
			s.source.label = strings.ReplaceAll(s.source.label, file.to[m.start:m.end], "[secret]")
		}
		matches = slices.Concat(matches, inName, s.names.find(file.to, source{}))
	}
	for _, m := range matches {
		s.report(m, 0)
	}
}

// seek finishes the text so far; the next write begins at the given line.
func (s *scanner) seek(line int) {
	s.search(len(s.window))
	s.window, s.added, s.line, s.reported = s.window[:0], s.added[:0], line, 0
}

// write appends text. Text that was not added serves only as context.
func (s *scanner) write(text []byte, added bool) {
	if bytes.IndexByte(text, 0) >= 0 {
		s.source.binary = true
		text = withoutNULs(text)
	}
	s.window = append(s.window, text...)
	for range text {
		s.added = append(s.added, added)
	}
	if len(s.window) < windowSize {
		return
	}
	end := len(s.window) - rightMargin
	s.search(end)
	done := end - leftMargin
	s.line += bytes.Count(s.window[:done], []byte("\n"))
	s.window, s.added = slices.Delete(s.window, 0, done), slices.Delete(s.added, 0, done)
	s.reported = leftMargin
}

// search reports the matches that start before end and touch added text.
func (s *scanner) search(end int) {
	if s.full() || !slices.Contains(s.added, true) {
		return
	}
	text := string(s.window)
	matches := slices.Concat(
		s.secrets.find(text, s.source.path),
		s.names.find(text, s.source),
		s.homes.find(text, s.source.path),
	)
	slices.SortStableFunc(matches, func(a, b match) int { return cmp.Compare(a.start, b.start) })
	line, counted := s.line, 0
	for _, m := range matches {
		if m.start < s.reported || m.start >= end || !slices.Contains(s.added[m.start:m.end], true) {
			continue
		}
		line += strings.Count(text[counted:m.start], "\n")
		counted = m.start
		s.report(m, line)
	}
}

func (s *scanner) report(m match, line int) {
	f := Finding{
		Kind: m.kind, Commit: s.source.commit, File: s.source.label,
		Line: line, What: m.what, Fingerprint: m.fingerprint,
	}
	if !s.full() && !slices.Contains(s.findings, f) {
		s.findings = append(s.findings, f)
	}
}

// withoutNULs keeps NUL bytes from hiding anything. Those that alternate with
// other bytes, as in UTF-16, are dropped; the rest become spaces.
func withoutNULs(text []byte) []byte {
	nul := func(i int) bool { return i >= 0 && i < len(text) && text[i] == 0 }
	out := make([]byte, 0, len(text))
	for i, b := range text {
		alternates := b == 0 && !nul(i-1) && !nul(i+1) && (nul(i-2) && nul(i-4) || nul(i+2) && nul(i+4))
		if !alternates {
			out = append(out, cmp.Or(b, ' '))
		}
	}
	return out
}
