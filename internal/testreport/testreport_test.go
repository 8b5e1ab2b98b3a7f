package testreport

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// run reads what a real test runner reports of one file.
func run(t *testing.T, name, content string, command ...string) (report Report, shown string) {
	dir := t.TempDir()
	if err := os.CopyFS(dir, fstest.MapFS{"go.mod": {Data: []byte("module a\n\ngo 1.21\n")}, name: {Data: []byte(content)}}); err != nil {
		t.Fatal(err)
	}
	cmd := exec.Command(command[0], command[1:]...)
	cmd.Dir = dir
	out, err := cmd.CombinedOutput()
	if cmd.ProcessState == nil {
		t.Fatal(err)
	}
	for line := range bytes.Lines(out) {
		shown += string(report.Line(line))
	}
	report.End()
	if file, err := os.ReadFile(filepath.Join(dir, "junit.xml")); err == nil {
		report.JUnit("junit.xml", bytes.NewReader(file))
	}
	return report, shown
}

func TestRealRunners(t *testing.T) {
	const (
		goOld = "package a\nimport (\"testing\"; \"os\")\nvar _ = os.Exit\n" +
			"func TestOld(t *testing.T) { t.Run(\"sub\", func(t *testing.T) { t.Error(\"off by one\") }) }\nfunc TestFine(t *testing.T) {}\n"
		goNames = "a.TestOld a.TestOld/sub"
	)
	goTest, pytest := []string{"go", "test", "-json", "-vet=off"}, []string{"pytest", "--junitxml=junit.xml"}
	for name, c := range map[string]struct {
		file, content, failed, broken string
		command                       []string
	}{
		"go":             {"a_test.go", goOld, goNames, "", goTest},
		"go, no build":   {"a_test.go", goOld + "var x int = missing", "", "undefined: missing", goTest},
		"go, panic":      {"a_test.go", goOld + "func TestZ(t *testing.T) { panic(1) }", goNames + " a.TestZ", "crashed", goTest},
		"go, early exit": {"a_test.go", goOld + "func TestZ(t *testing.T) { os.Exit(1) }", goNames, "a.TestZ did not finish", goTest},
		"pytest":         {"test_a.py", "def test_old(): assert 0, 'off by one'\ndef test_fine(): pass", "test_a.test_old", "", pytest},
		"pytest, syntax": {"test_a.py", "def (", "", "SyntaxError", pytest},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			report, shown := run(t, c.file, c.content, c.command...)
			if got := strings.Join(report.Names(), " "); got != c.failed {
				t.Fatalf("failed: %q, want %q\n%s", got, c.failed, shown)
			}
			if (report.Broken == "") != (c.broken == "") || !strings.Contains(report.Broken, c.broken) {
				t.Errorf("broken: %q, want %q", report.Broken, c.broken)
			}
			if c.failed != "" && !strings.Contains(report.Failures[0].Detail, "off by one") || strings.Contains(shown, `"Action"`) {
				t.Errorf("failures: %q\nshown:\n%s", report.Failures, shown)
			}
		})
	}
}

func TestAReportThatWasCutOffExcusesNothing(t *testing.T) {
	for text, want := range map[string]string{"": "b.xml is empty", "<testsuite>": "b.xml cannot be read"} {
		var report Report
		report.JUnit("a.xml", strings.NewReader(`<testsuite><testcase name="known"><failure/></testcase></testsuite>`))
		if report.JUnit("b.xml", strings.NewReader(text)); !strings.Contains(report.Broken, want) {
			t.Errorf("after %q, broken: %q, want %q", text, report.Broken, want)
		}
	}
}
