package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"unicode/utf8"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// pageSize is how much of an answer a page of text or a list may fill. The
// rest of a paged result must fit in what is left, or [fit] would cut the page.
const pageSize = limit.Answer - 4000

// size returns how many characters a value takes in an answer.
func size(value any) int {
	text, _ := encode(value) // results are plain data
	return width(text)
}

// width counts the characters of JSON as a client that escapes HTML would write it.
func width(text []byte) int {
	markup := bytes.Count(text, []byte("<")) + bytes.Count(text, []byte(">")) + bytes.Count(text, []byte("&"))
	return utf8.RuneCount(text) + markup*(len(`\u003c`)-1)
}

// page returns the part of text that starts at a byte offset and fits an
// answer, and the offset of the next part, or 0 if there is none.
func page(text string, offset int) (part string, next int, err error) {
	return pageOf(text[min(max(0, offset), len(text)):], offset, len(text))
}

// pageOf is [page] given only the text from the offset on: all of that, or more
// than a page. The size of the whole text is needed only if nothing is left.
func pageOf(rest string, offset, whole int) (part string, next int, err error) {
	if offset < 0 || rest == "" && offset > whole {
		return "", 0, fmt.Errorf("offset %d is outside the text; leave it out to start again", offset)
	}
	for length := pageSize; ; length = length * 3 / 4 {
		end := min(length, len(rest))
		for end < len(rest) && end > length-utf8.UTFMax && !utf8.RuneStart(rest[end]) {
			end--
		}
		if part = rest[:end]; size(part) <= pageSize+len(`""`) {
			if end < len(rest) {
				next = offset + end
			}
			return part, next, nil
		}
	}
}

// FirstPage returns as much of text as fits an answer, and if that is not all, how to get the rest.
func FirstPage(text, rest string) string {
	part, next, _ := page(text, 0) // every text has a start
	if next > 0 {
		part += "…\n\n(" + rest + ")"
	}
	return part
}

// fit encodes a result. One that is over the limit loses the end of its
// longest texts and lists until it fits, and says how to get the rest.
func fit(result any, rest string) (json.RawMessage, error) {
	text, err := encode(result)
	if err != nil || width(text) <= limit.Answer {
		return text, err
	}
	var object map[string]any
	if err := json.Unmarshal(text, &object); err != nil {
		return nil, err
	}
	object["shortened"] = "this answer was too long, so some of it is cut; " + cmp.Or(rest, "get_task has the rest")
	for size(object) > limit.Answer {
		shrink(object)
	}
	return encode(object)
}

// encode leaves <, > and & as they are, since some clients show a model the JSON itself.
func encode(value any) (json.RawMessage, error) {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(text.Bytes()), err
}

// shrink cuts a quarter from the largest part of a value.
func shrink(value any) any {
	switch v := value.(type) {
	case string:
		return limit.Clip(v, max(1, utf8.RuneCountInString(v)*3/4))
	case []any:
		if len(v) == 1 {
			return []any{shrink(v[0])}
		}
		return v[:len(v)*3/4]
	case map[string]any:
		largest, most := "", 0
		for name, field := range v {
			if n := size(field); n > most {
				largest, most = name, n
			}
		}
		v[largest] = shrink(v[largest])
	}
	return value
}
