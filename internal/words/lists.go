package words

import (
	"fmt"
	"slices"
	"strings"
)

var separators = strings.NewReplacer(" ", "", "-", "", "_", "")

// Choose finds typed among the valid words, ignoring letter case and
// separators. The error names the thing being chosen and lists the words.
func Choose[W ~string](thing, typed string, valid ...W) (W, error) {
	want := separators.Replace(typed)
	i := slices.IndexFunc(valid, func(word W) bool { return strings.EqualFold(separators.Replace(string(word)), want) })
	if i < 0 {
		return "", fmt.Errorf("%s %.60q is not known; use one of: %s", thing, typed, Join(valid))
	}
	return valid[i], nil
}

// Join lists items for a message, leaving out those past the fortieth.
func Join[T any](items []T) string {
	const most = 40
	var words []string
	for _, item := range items[:min(len(items), most)] {
		words = append(words, fmt.Sprint(item))
	}
	if len(items) > most {
		words = append(words, fmt.Sprintf("and %d more", len(items)-most))
	}
	return strings.Join(words, ", ")
}
