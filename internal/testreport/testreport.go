// Package testreport reads what test runners report: JUnit XML, and the events of go test -json.
package testreport

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// mostDetail is how many characters are kept of what one test said.
const mostDetail = 1200

// Failure is a test that failed, and the lines that say why.
type Failure struct{ Test, Detail string }

// Report is what one command said of its tests. The zero value is ready to read into.
type Report struct {
	Failures []Failure
	// Broken, when set, is a failure that is not a test's own, such as a
	// compile error or a crash. Other failures may hide behind it.
	Broken string

	// failed counts the failures of each name.
	failed map[string]int
	golang goRun
	// alsoSaid is a sign, in the output, of a failure that no report has.
	alsoSaid string
	// watched is set if it is known which of Node's test files ran to their end.
	watched bool
}

// Names returns the failed tests' names, sorted.
func (r *Report) Names() (names []string) {
	for _, failure := range r.Failures {
		names = append(names, failure.Test)
	}
	slices.Sort(names)
	return names
}

// fail numbers a name that fails twice, so that one known failure excuses only one test.
func (r *Report) fail(test, detail string) {
	if r.failed == nil {
		r.failed = map[string]int{}
	}
	test = limit.Clip(words.OneLine(test), limit.Title)
	for r.failed[test]++; r.failed[test] > 1; r.failed[test]++ { // another test may be called "a #2"
		test = fmt.Sprintf("%s #%d", test, r.failed[test])
	}
	r.Failures = append(r.Failures, Failure{Test: test, Detail: excerpt(detail)})
}

func (r *Report) broke(what, detail string) {
	r.Broken = cmp.Or(r.Broken, strings.TrimSpace(what+"\n"+excerpt(detail)))
}

// excerpt keeps both ends of a long text, since runners differ on where they put the cause.
func excerpt(text string) string {
	if text = strings.Trim(text, "\n"); len(text) > mostDetail {
		text = text[:mostDetail/2] + "\n[…]\n" + text[len(text)-mostDetail/2:]
	}
	return strings.ToValidUTF8(text, "")
}
