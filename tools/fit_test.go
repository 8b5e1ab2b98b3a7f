package tools

import (
	"strings"
	"testing"
	"unicode/utf8"
)

func TestPagesJoinUpToTheText(t *testing.T) {
	for _, unit := range []string{"a", "é", "語", "😀", "<", "\x01", "\"\n", "a😀"} {
		for _, length := range []int{0, 1, pageSize - 1, pageSize, pageSize + 1, 2 * pageSize} {
			text := strings.Repeat(unit, length)
			var joined strings.Builder
			for offset, more := 0, true; more; more = offset > 0 {
				part, next, err := page(text, offset)
				if err != nil || !utf8.ValidString(part) || size(part) > pageSize+len(`""`) {
					t.Fatalf("%d of %q: the page at %d takes %d characters, or splits one: %v", length, unit, offset, size(part), err)
				}
				joined.WriteString(part)
				offset = next
			}
			if joined.String() != text {
				t.Errorf("%d of %q: the pages hold %d bytes of %d", length, unit, joined.Len(), len(text))
			}
		}
	}
}
