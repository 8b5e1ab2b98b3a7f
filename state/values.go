package state

import (
	"bytes"
	"crypto/sha256"
	"database/sql/driver"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"time"
)

// Time is an instant in Unix milliseconds. Zero means that it has not happened.
type Time int64

// Now returns the current instant.
func Now() Time { return TimeOf(time.Now()) }

// TimeOf returns an instant as it is stored.
func TimeOf(t time.Time) Time { return Time(t.UnixMilli()) }

// Add returns the instant d later.
func (t Time) Add(d time.Duration) Time { return t + Time(d.Milliseconds()) }

// Local returns the instant on this machine's clock.
func (t Time) Local() time.Time { return time.UnixMilli(int64(t)) }

// String returns the instant in RFC 3339 form, or nothing for zero.
func (t Time) String() string {
	if t == 0 {
		return ""
	}
	return t.Local().Format(time.RFC3339)
}

// List is a slice stored as a JSON array.
type List[T any] []T

// Strings is a stored list of text.
type Strings = List[string]

// Value implements [driver.Valuer].
func (l List[T]) Value() (driver.Value, error) {
	if len(l) == 0 {
		return "[]", nil
	}
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false) // the search index reads this text
	err := encoder.Encode([]T(l))
	return text.String(), err
}

// Scan implements [sql.Scanner].
func (l *List[T]) Scan(column any) error {
	text, ok := column.(string)
	if !ok {
		return fmt.Errorf("a stored list is %T, not text", column)
	}
	if *l = nil; text == "[]" {
		return nil
	}
	return json.Unmarshal([]byte(text), (*[]T)(l))
}

// Digest names a sequence of texts by their content.
func Digest(parts ...string) string {
	hash := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(hash, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(hash.Sum(nil)[:16])
}
