package scan

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/zricethezav/gitleaks/v8/detect/codec"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// secretFinder applies gitleaks' rules. It compiles only those whose keywords occur.
type secretFinder struct {
	*ruleSet
	tokens, allow []string
}

func newSecretFinder(tokens, allow []string) (*secretFinder, error) {
	set, err := defaultRules()
	return &secretFinder{set, tokens, allow}, err
}

// findByPath objects to a file that is a secret by its very type, such as a PKCS #12 store.
func (f *secretFinder) findByPath(path string) []match {
	var found []match
	for _, r := range f.Rules {
		if r.Regex == "" && re(r.Path).MatchString(path) {
			found = append(found, secretMatch(r.ID, path, 0, 0))
		}
	}
	return slices.DeleteFunc(found, f.allowed)
}

// find returns the secrets in text, and in what is encoded in it.
func (f *secretFinder) find(text, path string) []match {
	var found []match
	var decoded []*codec.EncodedSegment
	decoder := codec.NewDecoder()
	size := len(text)
	for depth := 0; ; depth++ {
		for _, m := range f.findPlain(text, path) {
			if depth > 0 {
				segments := codec.SegmentsWithDecodedOverlap(decoded, m.start, m.end)
				if len(segments) == 0 {
					continue
				}
				span := codec.AdjustMatchIndex(segments, []int{m.start, m.end})
				m.start = min(max(span[0], 0), size-1)
				m.end = min(max(span[1], m.start+1), size)
			}
			found = append(found, m)
		}
		if depth == limit.Encodings {
			break
		}
		if text, decoded = decoder.Decode(text, decoded); len(decoded) == 0 {
			break
		}
	}
	return slices.DeleteFunc(onePerSecret(found), f.allowed)
}

func (f *secretFinder) findPlain(text, path string) []match {
	found := f.findTokens(text)
	lower := strings.ToLower(text)
	for _, r := range f.Rules {
		if !containsAny(lower, r.Keywords) || r.Path != "" && !re(r.Path).MatchString(path) {
			continue
		}
		for _, c := range r.candidates(text) {
			if f.isSecret(r, c, path) {
				found = append(found, secretMatch(r.ID, c.secret, c.start, c.end))
			}
		}
	}
	return found
}

// findTokens passes over one so short that it could be an ordinary word, such as "password".
func (f *secretFinder) findTokens(text string) (found []match) {
	const shortest = 12
	for _, token := range f.tokens {
		if len(token) < shortest {
			continue
		}
		for start, end := range occurrences(text, token) {
			found = append(found, secretMatch("one of gaffer's own", token, start, end))
		}
	}
	return found
}

func (f *secretFinder) isSecret(r *rule, c candidate, path string) bool {
	if r.Entropy > 0 && entropy(c.secret) <= r.Entropy {
		return false
	}
	// gitleaks passes over lockfiles, vendored code and binaries altogether.
	// Here they are spared only the guesses: a token that names its issuer still counts.
	global := f.Allowlist
	if !strings.Contains(r.Regex, leadIn) && containsAny(strings.ToLower(c.match), r.Keywords) {
		global.Paths = nil
	}
	allows := func(a allowlist) bool { return a.allows(c, path) }
	return !slices.ContainsFunc(r.Allowlists, allows) && !allows(global)
}

// onePerSecret drops a generic match where another has already found the secret.
func onePerSecret(found []match) []match {
	var kept []match
	var taken []bool
	for _, generic := range []bool{false, true} {
		for _, m := range found {
			if strings.Contains(m.what, "generic") != generic {
				continue
			}
			taken = append(taken, make([]bool, max(0, m.end-len(taken)))...)
			span := taken[m.start:m.end]
			if generic && slices.Contains(span, true) {
				continue
			}
			for i := range span {
				span[i] = true
			}
			kept = append(kept, m)
		}
	}
	return kept
}

func secretMatch(what, secret string, start, end int) match {
	sum := sha256.Sum256([]byte(secret))
	return match{start: start, end: end, kind: kindSecret, what: what, fingerprint: hex.EncodeToString(sum[:6])}
}

func (f *secretFinder) allowed(m match) bool {
	return slices.ContainsFunc(f.allow, func(a string) bool {
		return strings.EqualFold(strings.TrimSpace(a), m.fingerprint)
	})
}
