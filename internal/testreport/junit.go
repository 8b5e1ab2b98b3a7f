package testreport

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// testCase is a <testcase> element.
type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
}

// problem is why a test did not pass.
type problem struct {
	Message string `xml:"message,attr"`
	Type    string `xml:"type,attr"`
	Text    string `xml:",chardata"`
}

// JUnit reads one JUnit XML file. One that is too long, malformed or empty, as a runner that crashed leaves it, makes the report broken.
func (r *Report) JUnit(name string, file io.Reader) {
	decoder := xml.NewDecoder(limit.Reader(file, limit.JUnit))
	if err := r.elements(decoder, "", 0); !errors.Is(err, io.EOF) {
		r.broke("its report "+name+" cannot be read: "+err.Error(), "")
	} else if decoder.InputOffset() == 0 {
		r.broke("its report "+name+" is empty", "")
	}
}

// elements reads to the end of the element that is open, holding one test at a time.
func (r *Report) elements(decoder *xml.Decoder, suite string, depth int) error {
	if depth > limit.Nesting {
		return fmt.Errorf("it nests past the limit of %d levels", limit.Nesting)
	}
	for {
		token, err := decoder.Token()
		switch token := token.(type) {
		case xml.EndElement:
			return nil
		case xml.Comment: // Node's remarks
			r.alsoSaid = cmp.Or(r.alsoSaid, otherFailure(token))
		case xml.StartElement:
			if token.Name.Local != "testcase" {
				err = r.elements(decoder, within(suite, token), depth+1)
				break
			}
			var test testCase
			if err = decoder.DecodeElement(&test, &token); err == nil {
				r.testCase(test, suite)
			}
		}
		if err != nil {
			return err
		}
	}
}

// within adds an element's name to that of the suite around it.
func within(suite string, element xml.StartElement) string {
	for _, attribute := range element.Attr {
		if attribute.Name.Local == "name" {
			suite = limit.Clip(strings.Trim(suite+"."+attribute.Value, "."), limit.Title)
		}
	}
	return suite
}

func (r *Report) testCase(test testCase, suite string) {
	why := cmp.Or(test.Error, test.Failure)
	if why == nil {
		return
	}
	detail := cmp.Or(ownLines(why.Text), why.Message, why.Type)
	class := strings.Trim(test.Class, ".")
	// Node gives every test this class, and its describe block as the suite.
	if class == "test" {
		class = suite
	}
	switch {
	case why.Message == "collection failure" || isScript(test): // the former is pytest's
		r.broke(test.Name+" failed outside its tests", detail)
	case class == "" || class == test.Name:
		r.fail(test.Name, detail)
	default:
		r.fail(class+"."+test.Name, detail)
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

// isScript recognises a whole file that is reported as if it were one test, as Node and Vitest do.
func isScript(test testCase) bool {
	scripts := []string{".js", ".cjs", ".mjs", ".jsx", ".ts", ".cts", ".mts", ".tsx"}
	return slices.Contains(scripts, path.Ext(test.Name)) &&
		(path.IsAbs(test.Name) || test.Name == test.Class || !strings.Contains(test.Name, " "))
}
