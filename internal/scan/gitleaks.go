package scan

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"

	"github.com/pelletier/go-toml/v2"
	"github.com/zricethezav/gitleaks/v8/config"
)

// ruleSet is gitleaks' default configuration. It is applied here, and not by
// gitleaks' detect package, because linking that slows every start of gaffer
// and it compiles every rule before it reads a byte. A test holds the two to the same results.
type ruleSet struct {
	Allowlist allowlist
	Rules     []*rule
}

type rule struct {
	ID          string
	Regex, Path string
	SecretGroup int
	Entropy     float64
	Keywords    []string
	Allowlists  []allowlist
}

type allowlist struct {
	Condition, RegexTarget    string
	Paths, Regexes, StopWords []string
}

var defaultRules = sync.OnceValues(func() (*ruleSet, error) {
	var set ruleSet
	if err := toml.Unmarshal([]byte(config.DefaultConfig), &set); err != nil {
		return nil, fmt.Errorf("read gitleaks' rules: %w", err)
	}
	// gitleaks spares its own configuration, but here an agent may have written that.
	set.Allowlist.Paths = slices.DeleteFunc(set.Allowlist.Paths, func(p string) bool {
		return strings.Contains(p, "gitleaks")
	})
	return &set, nil
})

// Rules for assignments such as `my_token = "..."` open with leadIn, which takes
// in the start of the name. It never decides whether a rule matches, and makes
// the search many times slower, so it is cut off and applied to each match instead.
const (
	leadIn       = `[\w.-]{0,50}?`
	leadInLength = 50
)

// candidate is a rule's match, before entropy and allowlists have their say.
type candidate struct {
	start, end    int // of the secret
	secret, match string
	line          string
}

// candidates returns the rule's matches in text.
func (r *rule) candidates(text string) []candidate {
	pattern, reach := r.Regex, 0
	for {
		before, after, found := strings.Cut(pattern, leadIn)
		if !found || before != "" && before != "(?i)" && before != "(?i:" {
			break
		}
		pattern, reach = before+after, reach+leadInLength
	}
	var found []candidate
	previousEnd := 0
	for _, groups := range re(pattern).FindAllStringSubmatchIndex(text, -1) {
		from := max(previousEnd, groups[0]-reach)
		from += len(strings.TrimRightFunc(text[from:groups[0]], isNameRune))
		previousEnd = groups[1]
		start, end := r.secretSpan(groups)
		found = append(found, candidate{
			start: start, end: end,
			secret: strings.Trim(text[start:end], "\n"),
			match:  strings.Trim(text[from:groups[1]], "\n"),
			line:   lineAround(text, from, end),
		})
	}
	return found
}

// secretSpan picks the rule's own group, else the first that is not empty, else the whole match.
func (r *rule) secretSpan(groups []int) (start, end int) {
	for i := 2 * max(r.SecretGroup, 1); i < len(groups); i += 2 {
		if groups[i] < groups[i+1] {
			return groups[i], groups[i+1]
		}
	}
	return groups[0], groups[1]
}

// lineAround widens a span to whole lines, by no more than the window's margin.
func lineAround(text string, start, end int) string {
	before, after := text[max(0, start-leftMargin):start], text[end:min(len(text), end+leftMargin)]
	after, _, _ = strings.Cut(after, "\n")
	return text[start-len(before)+strings.LastIndexByte(before, '\n')+1 : end+len(after)]
}

func (a allowlist) allows(c candidate, path string) bool {
	target := c.secret
	switch a.RegexTarget {
	case "match":
		target = c.match
	case "line":
		target = c.line
	}
	inPaths, inRegexes := matchesAny(a.Paths, path), matchesAny(a.Regexes, target)
	stopped := containsAny(strings.ToLower(c.secret), a.StopWords)
	if a.Condition == "AND" {
		return (inPaths || a.Paths == nil) && (inRegexes || a.Regexes == nil) && (stopped || a.StopWords == nil)
	}
	return inPaths || inRegexes || stopped
}

// entropy is Shannon's, in bits per character.
func entropy(text string) (bits float64) {
	counts := map[rune]int{}
	for _, r := range text {
		counts[r]++
	}
	for _, n := range counts {
		share := float64(n) / float64(len(text))
		bits -= share * math.Log2(share)
	}
	return bits
}
