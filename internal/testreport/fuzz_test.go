package testreport

import (
	"encoding/json"
	"encoding/xml"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
)

// hidesNone wants a name of its own for each failure, since a known name excuses one.
func hidesNone(r *Report, failures int) error {
	if names := r.Names(); r.Broken == "" && len(slices.Compact(slices.Clone(names))) < failures {
		return fmt.Errorf("%d tests failed, and the report names %q", failures, names)
	}
	return nil
}

func FuzzGoEvents(f *testing.F) {
	event := func(action, test string) string {
		return fmt.Sprintf(`{"Action":%q,"Package":"a","Test":%q,"Output":"said\n"}`+"\n", action, test)
	}
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{
			event("start", "") + event("run", "TestA") + event("output", "TestA") + event("fail", "TestA") + event("pass", "TestB") + event("fail", ""),
			event("fail", "TestA") + event("fail", "TestA") + event("fail", "TestA #3") + "FAIL\ta\n",
		},
		Words: []string{"\n", " ", " #2", "2", "/sub", "fail", "skip", "build-fail", "panic: ", "=== RUN   ", "--- FAIL: ", `\n`, "null", event("fail", "TestA")},
	}, func(output string) error {
		var r Report
		failures := 0
		for line := range strings.Lines(output) {
			var e struct{ Action, Package, Test, Output string }
			isEvent := json.Unmarshal([]byte(line), &e) == nil
			if shown := r.Line([]byte(line)); !isEvent && string(shown) != line {
				return fmt.Errorf("the line %q is shown as %q", line, shown)
			} else if string(shown) == e.Output && e.Action == "fail" && e.Test != "" {
				failures++
			}
		}
		r.End()
		return hidesNone(&r, failures)
	})
}

// element is any XML.
type element struct {
	XMLName  xml.Name
	Children []element `xml:",any"`
}

// failedCases counts those that are where the format has them.
func (e element) failedCases() (n int) {
	for _, child := range e.Children {
		switch child.XMLName.Local {
		case "testsuite", "testsuites":
			n += child.failedCases()
		case "testcase":
			if slices.ContainsFunc(child.Children, func(c element) bool { return c.XMLName.Local == "failure" || c.XMLName.Local == "error" }) {
				n++
			}
		}
	}
	return n
}

func FuzzJUnit(f *testing.F) {
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{
			"<testsuites>\n<testsuite name=\"s\">\n<testcase classname=\"c\" name=\"a\">\n<failure message=\"m\">at node:x</failure>\n</testcase>\n<testcase name=\"b\"/>\n</testsuite>\n</testsuites>",
			"<testsuites>\n<testcase classname=\"test\" name=\"a\">\n<error/>\n</testcase>\n<testcase classname=\"test\" name=\"a\">\n<failure><![CDATA[<b>]]></failure>\n</testcase>\n</testsuites>",
		},
		Words: []string{"\n", " ", " #2", ".js", "&amp;", "<skipped/>\n", "<failure/>\n", "<error/>\n", "<system-out>a</system-out>\n", "<testcase name=\"a\"><failure/></testcase>\n", "<!-- a -->"},
	}, func(text string) error {
		var r Report
		r.JUnit("report.xml", strings.NewReader(text))
		var root element
		if readable := xml.Unmarshal([]byte(text), &root) == nil; !readable || root.XMLName.Local != "testsuites" {
			return nil
		}
		return hidesNone(&r, root.failedCases())
	})
}

func TestNoFailureHidesBehindAnother(t *testing.T) {
	var r Report
	r.JUnit("report.xml", strings.NewReader(`<testsuite>
		<testcase name="a #2"><failure/></testcase> <testcase name="a"><failure/></testcase> <testcase name="a"><failure/></testcase>
		<testcase name="b"><failure/><skipped/></testcase>
	</testsuite>`))
	if got, want := r.Names(), []string{"a", "a #2", "a #2 #2", "b"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
