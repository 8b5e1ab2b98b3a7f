package testreport

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/mfridman/tparse/parse"
)

// goTest is a test, or with no name its package.
type goTest struct{ pkg, name string }

func (t goTest) String() string { return strings.TrimSuffix(t.pkg+"."+t.name, ".") }

type goRun struct {
	// open holds what each test has said that has not ended yet.
	open map[goTest]string
	// explained marks the packages in which a test has failed, and panicked those that crashed.
	explained, panicked map[string]bool
	compiler            string
}

// Line reads one line of a command's output, and returns what a person would
// want to see of it: the text in a go test event, or else the line itself.
func (r *Report) Line(line []byte) []byte {
	if !bytes.HasPrefix(line, []byte(`{"`)) {
		// Before Go 1.24 these were not events.
		if bytes.HasPrefix(line, []byte("FAIL\t")) && bytes.Contains(line, []byte(" failed]")) {
			r.broke(string(line), "")
		}
		if r.alsoSaid == "" {
			r.alsoSaid = otherFailure(line)
		}
		return line
	}
	event, err := parse.NewEvent(line)
	if err != nil || event.Action == "" || event.Package == "" && event.ImportPath == "" {
		return line
	}
	if event.DiscardOutput() {
		return nil
	}
	r.event(event)
	return []byte(event.Output)
}

func (r *Report) event(e *parse.Event) {
	run, test := &r.golang, goTest{e.Package, e.Test}
	if run.open == nil {
		run.open, run.explained, run.panicked = map[goTest]string{}, map[string]bool{}, map[string]bool{}
	}
	said := run.open[test]
	switch e.Action {
	case parse.ActionStart, parse.ActionRun:
		run.open[test] = ""
	case parse.ActionOutput:
		if strings.HasPrefix(e.Output, "panic: ") {
			run.panicked[e.Package] = true
		}
		if _, running := run.open[test]; running && !strings.HasPrefix(strings.TrimSpace(e.Output), "--- ") {
			run.open[test] = more(said, e.Output)
		}
	case parse.ActionBuildOutput:
		run.compiler = more(run.compiler, e.Output)
	case parse.ActionBuildFail:
		r.broke(e.ImportPath+" does not build", run.compiler)
	case parse.ActionPass, parse.ActionSkip, parse.ActionBench:
		delete(run.open, test)
	case parse.ActionFail:
		delete(run.open, test)
		switch {
		case e.Test != "":
			run.explained[e.Package] = true
			r.fail(test.String(), said)
		case run.panicked[e.Package]:
			r.broke("the tests of "+e.Package+" crashed", "")
		case !run.explained[e.Package]:
			r.broke(e.Package+" failed outside its tests", said)
		}
	}
}

// more adds to what a test has said, without letting a talkative one fill the memory.
func more(said, output string) string {
	if said += output; len(said) > 4*mostDetail {
		return excerpt(said) + "\n"
	}
	return said
}

// End notes that the command's output is over. A test that is still running was cut short.
func (r *Report) End() {
	unfinished := slices.SortedFunc(maps.Keys(r.golang.open), func(a, b goTest) int { return cmp.Compare(b.String(), a.String()) })
	if len(unfinished) > 0 {
		r.broke(unfinished[0].String()+" did not finish", r.golang.open[unfinished[0]])
	}
}
