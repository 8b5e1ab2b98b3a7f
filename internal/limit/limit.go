// Package limit states how much input gaffer takes and how much it answers.
// Sizes of text are in characters.
package limit

import (
	"fmt"
	"strings"
	"unicode/utf8"
)

// Limits on text.
const (
	Name      = 64      // a client, project, key, tag, role or estimate
	Title     = 300     // a task's or document's title, a sprint's goal, a search
	Criterion = 1_000   // one acceptance criterion, or the evidence for it
	Path      = 1_000   // a repository's or document's path
	Note      = 10_000  // a note, summary or commit message
	Text      = 50_000  // a task's description, a retrospective
	Document  = 200_000 // a brief or any other document
)

// Limits on counts.
const (
	Items         = 50  // a task's criteria, tags or files; a plan's milestones or risks
	Needs         = 200 // a task's dependencies
	Checks        = 500
	SprintTasks   = 500
	Workers       = 64  // in one process
	Page          = 200 // tasks in one list
	QuietSessions = 100 // MCP sessions over HTTP that have no request under way
)

// Limits on one call.
const (
	Request = 4 << 20  // bytes of arguments
	Answer  = 20_000   // characters of a result or a refusal
	Log     = 16 << 20 // bytes kept of a job's output, or shown of a diff
)

// Length refuses text that is longer than most, or that holds a NUL, which
// git, the shell and SQLite's text functions would each cut short.
func Length(thing, text string, most int) error {
	if n := utf8.RuneCountInString(text); n > most {
		return fmt.Errorf("%s has %d characters and the limit is %d; shorten it", thing, n, most)
	}
	if strings.ContainsRune(text, 0) {
		return fmt.Errorf("%s holds a NUL character; remove it", thing)
	}
	return nil
}

// Count refuses a list of more than most items.
func Count[T any](thing string, items []T, most int) error {
	if len(items) > most {
		return fmt.Errorf("%s has %d items and the limit is %d; split it", thing, len(items), most)
	}
	return nil
}

// Each refuses more than [Items] texts, or one that is longer than most.
func Each(thing string, texts []string, most int) error {
	err := Count(thing, texts, Items)
	for i := 0; err == nil && i < len(texts); i++ {
		err = Length(fmt.Sprintf("item %d of %s", i+1, thing), texts[i], most)
	}
	return err
}

// Clip shortens text to most characters, the last of them an ellipsis.
func Clip(text string, most int) string {
	if utf8.RuneCountInString(text) <= most {
		return text
	}
	return fmt.Sprintf("%.*s…", most-1, text)
}
