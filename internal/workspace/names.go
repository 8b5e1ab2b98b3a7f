package workspace

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// Slug makes a folder name: "Café Ñu" becomes "cafe-nu". Latin letters lose their accents, and letters and
// digits of other scripts are kept. It returns "" when the name has no letter or digit.
func Slug(name string) string {
	var slug strings.Builder
	var last rune // the latest letter or digit of the current word; 0 between words
	for _, r := range norm.NFD.String(strings.ToLower(name)) {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			if last == 0 && slug.Len() > 0 {
				slug.WriteByte('-')
			}
			slug.WriteRune(r)
			last = r
		case unicode.IsMark(r):
			// Outside Latin, a mark is often what tells two words apart.
			if unicode.IsLetter(last) && !unicode.Is(unicode.Latin, last) {
				slug.WriteRune(r)
			}
		default:
			last = 0
		}
	}
	return norm.NFC.String(slug.String())
}

// fold keeps only the letters of a key, heading or column name, in lower case.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// tidy makes all spacing one plain space, and full-width digits and signs plain ones.
func tidy(value string) string { return words.OneLine(width.Fold.String(value)) }

// isPlaceholder reports whether a value is one of the ways in which people and templates say "nothing yet".
func isPlaceholder(value string) bool {
	if strings.HasPrefix(value, "[") && strings.HasSuffix(value, "]") || strings.HasPrefix(value, "{{") {
		return !strings.ContainsAny(value, "0123456789")
	}
	word := strings.ReplaceAll(Slug(value), "-", "")
	return word == "" || words.OneOf(word, "none null na tbd tba tbc nnn yyyymmdd")
}

// A column is known by its title or by one of its other names, which are folded and listed best first.
type column struct{ title, otherNames string }

// locate returns the position in header of each column, or -1 for one that is absent.
func locate(columns []column, header []string) []int {
	folded := make([]string, len(header))
	for i, name := range header {
		folded[i] = fold(strings.ReplaceAll(name, "#", "no"))
	}
	positions := make([]int, len(columns))
	for i, c := range columns {
		positions[i] = slices.Index(folded, fold(c.title))
		for name := range strings.FieldsSeq(c.otherNames) {
			if positions[i] < 0 {
				positions[i] = slices.Index(folded, name)
			}
		}
	}
	return positions
}

// pick returns the cells at the given positions, with "" for those that the row lacks.
func pick(cells []string, positions []int) []string {
	picked := make([]string, len(positions))
	for i, position := range positions {
		if position >= 0 && position < len(cells) {
			picked[i] = cells[position]
		}
	}
	return picked
}
