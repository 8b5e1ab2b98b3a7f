// Package workspace reads and writes the files that people type: briefs, sprint plans and bills of materials.
// A file gives the same result however it was saved, or an error that names the cause.
package workspace

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

var (
	errTooLarge = errors.New("the file is over the limit of 1 MiB; shorten it or split it up")
	errNotText  = errors.New("this is not valid UTF-8 or UTF-16 text; save the file as UTF-8")
)

// Text decodes UTF-8, or UTF-16 with a byte-order mark, and makes every line end "\n".
func Text(raw []byte) (string, error) {
	text, err := decode(raw)
	return unixLines(text), err
}

// decode accepts only text that encodeLike turns back into the very same bytes.
func decode(raw []byte) (string, error) {
	if len(raw) > limit.File {
		return "", errTooLarge
	}
	text, _, err := transform.String(unicode.BOMOverride(transform.Nop), string(raw))
	if err != nil {
		return "", errNotText
	}
	if bad := strings.IndexByte(text, 0); bad >= 0 || !utf8.ValidString(text) {
		bad = strings.IndexFunc(text, func(r rune) bool { return r == 0 || r == utf8.RuneError })
		return "", atLine(strings.Count(text[:bad], "\n"), errNotText)
	}
	if again, err := encodeLike(raw, text); err != nil || !bytes.Equal(again, raw) {
		return "", errNotText
	}
	return text, nil
}

// encodeLike gives text the encoding and byte-order mark that original has.
func encodeLike(original []byte, text string) ([]byte, error) {
	const mark = "\uFEFF"
	switch {
	case bytes.HasPrefix(original, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(mark + text))
	case bytes.HasPrefix(original, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM).NewEncoder().Bytes([]byte(mark + text))
	case bytes.HasPrefix(original, []byte(mark)):
		return []byte(mark + text), nil
	}
	return []byte(text), nil
}

func unixLines(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
}

// storable trims a caller's text and replaces what would make the file that holds it unreadable.
func storable(text string) string {
	text = strings.ReplaceAll(strings.ToValidUTF8(text, "\uFFFD"), "\x00", "\uFFFD")
	return strings.TrimSpace(unixLines(text))
}

// atLine names the line of an error, given its index from zero.
func atLine(index int, err error) error {
	return fmt.Errorf("line %d: %w", index+1, err)
}
