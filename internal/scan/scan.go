// Package scan reads a change before it leaves the machine. It finds secrets,
// other clients' names and home paths, and flags edits that weaken the tests.
//
// Nothing in the scanned text can switch a rule off: only [Rules.Allow] does.
package scan

import (
	"fmt"
	"io"
	"strconv"
)

// Rules says what to look for besides secrets, and what a person has let pass.
type Rules struct {
	Names []string // other clients' names, as slugs
	Homes []string // this machine's home folders
	Allow []string // words in any case, home folders, and fingerprints of secrets
	// Tokens are gaffer's own. Many, such as a webhook's secret, have no form that a rule could know.
	Tokens []string
}

// The kinds of [Finding].
const (
	kindSecret = "secret"
	kindClient = "client"
	kindHome   = "home"
)

// Finding is one thing that must not be published. It never holds a secret.
type Finding struct {
	Kind        string // "secret", "client" or "home"
	Commit      string // empty outside a log
	File        string
	Line        int    // 0 when the file's name is at fault
	What        string // the gitleaks rule, the client's name or the home folder
	Fingerprint string // a short hash of a secret, by which a person allows it
}

// String says on one line what was found and where.
func (f Finding) String() string {
	place := f.File
	if quoted := strconv.Quote(place); quoted != `"`+place+`"` {
		place = quoted
	}
	if f.Line > 0 {
		place += ":" + strconv.Itoa(f.Line)
	} else {
		place = "the name of " + place
	}
	if f.Commit != "" {
		place += fmt.Sprintf(" in commit %.12s", f.Commit)
	}
	switch f.Kind {
	case kindSecret:
		return fmt.Sprintf("%s holds a secret (%s, fingerprint %s)", place, f.What, f.Fingerprint)
	case kindClient:
		return fmt.Sprintf("%s names another client (%s)", place, f.What)
	default:
		return fmt.Sprintf("%s holds a home path (%s)", place, f.What)
	}
}

// DiffFlags returns the options of `git diff-tree` whose output [Patch] and
// [Weakened] read. The lines of context reveal a private key whose body alone changed.
func DiffFlags() []string {
	return []string{
		"-p", "-r", "-M", "-U3", "--text", "--no-color", "--no-ext-diff", "--no-textconv",
		"--no-relative", "--submodule=short", "--src-prefix=a/", "--dst-prefix=b/",
	}
}

// LogFlags returns the options of `git log` whose output [Patch] reads. They
// cover each commit's message, and what a merge adds to git's own result.
func LogFlags() []string {
	return append(DiffFlags(), "--root", "--diff-merges=remerge", "--no-show-signature",
		"--encoding=UTF-8", "--format=commit %H%n%w(0,4,4)%B")
}

// Patch scans the added lines, new file names and commit messages in git's
// output (see [DiffFlags] and [LogFlags]), in bounded memory. It stops at 50
// findings and then leaves the rest of r unread. A patch that hides content is an error.
func Patch(r io.Reader, rules Rules) ([]Finding, error) {
	s, err := newScanner(rules)
	if err != nil {
		return nil, err
	}
	for e, err := range events(r) {
		if err != nil {
			return nil, err
		}
		switch e.kind {
		case commitStart:
			s.open(source{commit: e.commit, label: "commit message"})
		case fileStart:
			s.openFile(e.commit, e.file)
		case hunkStart:
			s.seek(e.line)
		case messageLine, addedLine:
			s.write(e.text, true)
		case contextLine:
			s.write(e.text, false)
		case binaryNote:
			return nil, fmt.Errorf("the patch leaves out the content of %q; run git with --text", e.file.name())
		}
		if s.full() {
			break
		}
	}
	return s.finish(), nil
}

// Text scans a commit message or a report. Findings carry name as their File.
func Text(name, text string, rules Rules) ([]Finding, error) {
	s, err := newScanner(rules)
	if err != nil {
		return nil, err
	}
	s.open(source{label: name})
	for text != "" && !s.full() {
		n := min(len(text), pieceSize)
		s.write([]byte(text[:n]), true)
		text = text[n:]
	}
	return s.finish(), nil
}
