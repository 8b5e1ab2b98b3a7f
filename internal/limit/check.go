package limit

import (
	"fmt"
	"io"
	"strings"
	"unicode/utf8"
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

// Reader passes on most bytes, and fails if there are more.
func Reader(from io.Reader, most int64) io.Reader { return &reader{from: from, most: most} }

type reader struct {
	from       io.Reader
	read, most int64
}

func (r *reader) Read(p []byte) (int, error) {
	n, err := r.from.Read(p)
	if r.read += int64(n); r.read > r.most {
		return 0, fmt.Errorf("it is over the limit of %d MiB", r.most>>20)
	}
	return n, err
}
