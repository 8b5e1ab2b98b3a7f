package testreport

import (
	"cmp"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/joshdk/go-junit"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// JUnit reads one JUnit XML file. One that is too long or malformed makes the report broken.
func (r *Report) JUnit(name string, file io.Reader) {
	text, err := io.ReadAll(io.LimitReader(file, limit.Log))
	// Node puts tests straight under <testsuites>, where the library would not look.
	asSuite := strings.NewReplacer("<testsuites", "<testsuite", "</testsuites", "</testsuite")
	suites, malformed := junit.IngestReader(strings.NewReader(asSuite.Replace(string(text))))
	if err = cmp.Or(err, malformed); err != nil {
		r.broke("its report "+name+" cannot be read: "+err.Error(), "")
	}
	r.suites(suites, "")
}

func (r *Report) suites(suites []junit.Suite, within string) {
	for _, suite := range suites {
		for _, test := range suite.Tests {
			if test.Error == nil { // the status would hide a failure behind a later <skipped>
				continue
			}
			detail := cmp.Or(ownLines(test.Error.Error()), test.Message)
			class := test.Classname
			// Node gives every test this class, and its describe block as the suite.
			if class == "test" {
				class = within + "." + suite.Name
			}
			switch class = strings.Trim(class, "."); {
			case didNotLoad(test):
				r.broke(test.Name+" failed outside its tests", detail)
			case class == "" || class == test.Name:
				r.fail(test.Name, detail)
			default:
				r.fail(class+"."+test.Name, detail)
			}
		}
		r.suites(suite.Suites, strings.Trim(within+"."+suite.Name, "."))
	}
}

// ownLines leaves out the stack frames of Node and of installed packages.
func ownLines(text string) string {
	lines := slices.DeleteFunc(strings.Split(text, "\n"), func(line string) bool {
		return strings.HasPrefix(strings.TrimSpace(line), "at ") &&
			(strings.Contains(line, "node:") || strings.Contains(line, "node_modules/") || strings.Contains(line, "<anonymous>)"))
	})
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

// didNotLoad recognises a whole file that is reported as if it were one test, as pytest, Node and Vitest do.
func didNotLoad(test junit.Test) bool {
	scripts := []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"}
	return test.Message == "collection failure" || slices.Contains(scripts, path.Ext(test.Name)) &&
		(path.IsAbs(test.Name) || test.Name == test.Classname || !strings.Contains(test.Name, " "))
}
