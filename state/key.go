package state

import (
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// NormalKey returns a task's or an issue's key as it is stored.
func NormalKey(typed string) string { return strings.ToUpper(strings.TrimSpace(typed)) }

// InnerKey is the key by which gaffer finds the nth task that it filed for
// something that has none, such as a title. It means nothing to anybody else.
func InnerKey(of string, n int) string { return fmt.Sprintf("%s/%d", Digest(of), n) }

var innerKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^[\dA-F]{32}/\d+$`) })

// ShownKey returns a stored key, or nothing if it is an [InnerKey].
func ShownKey(stored string) string {
	if innerKey().MatchString(stored) {
		return ""
	}
	return stored
}
