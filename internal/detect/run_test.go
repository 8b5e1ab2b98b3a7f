package detect

import (
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// Each project is run three times: its test passes, fails, and is absent.
func TestCommandsForReal(t *testing.T) {
	rig.Broad(t)
	const (
		goTest = "package main\n\nimport \"testing\"\n\nfunc TestA(t *testing.T) {\n\tif one != %d {\n\t\tt.Fail()\n\t}\n}\n"
		goMain = "package main\n\nconst one = 1\n\nfunc main() {}\n"
		goMod  = "module a\n\ngo 1.21\n"
		pyTest = "import unittest, a\nclass A(unittest.TestCase):\n    def test_a(self): self.assertEqual(a.one, %d)\n"
	)
	for name, c := range map[string]struct {
		program        string
		project        files
		testFile, test string
	}{
		"go":           {"go", files{"go.mod": goMod, "main.go": goMain}, "a_test.go", goTest},
		"go workspace": {"go", files{"go.work": "go 1.21\n\nuse ./a\n", "a/go.mod": goMod, "a/main.go": goMain}, "a/a_test.go", goTest},
		"go modules": {"go", files{"go.work": "go 1.21\n\nuse ./a\nuse ./b\n", "a/go.mod": goMod, "a/main.go": goMain, "b/go.mod": "module b\n\ngo 1.21\n", "b/main.go": goMain},
			"a/a_test.go", goTest},
		"odd folder": {"go", files{"-it's $x/go.mod": goMod, "-it's $x/main.go": goMain}, "-it's $x/a_test.go", goTest},
		"npm":        {"npm", files{"package.json": `{"scripts": {"test": "node t.js"}}`}, "t.js", "process.exit(%d - 1)"},
		"unittest":   {"python3", files{"src/a.py": "one = 1", "tests/test_empty.py": ""}, "tests/test_a.py", pyTest},
		"cargo": {"cargo", files{"a/Cargo.toml": "[package]\nname = \"a\"\nversion = \"0.1.0\"\n", "a/src/lib.rs": ""},
			"a/tests/a.rs", "#[test]\nfn a() { assert_eq!(1, %d); }\n"},
		"make": {"make", files{"Makefile": "test:\n\tsh t.sh\n"}, "t.sh", "[ %d = 1 ]"},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath(c.program); err != nil {
				t.Skip(err)
			}
			t.Parallel()
			for _, expected := range []int{1, 2, 0} {
				project := maps.Clone(c.project)
				if expected != 0 {
					project[c.testFile] = fmt.Sprintf(c.test, expected)
				}
				if out, err := runChecks(t, project); (err == nil) != (expected == 1) {
					t.Errorf("with a test that expects %d: %v\n%s", expected, err, out)
				}
			}
		})
	}
}

// runChecks runs what is detected, and fails the test if git sees a change afterwards.
func runChecks(t *testing.T, project files) (string, error) {
	dir := t.TempDir()
	sh := func(command string) (string, error) {
		cmd := exec.Command("sh", "-c", command)
		cmd.Dir = dir
		cmd.Env = []string{"CI=true", "GIT_CONFIG_GLOBAL=" + os.DevNull, "npm_config_update_notifier=false"}
		for _, variable := range os.Environ() {
			if !strings.HasPrefix(variable, "GIT_") {
				cmd.Env = append(cmd.Env, variable)
			}
		}
		out, err := cmd.CombinedOutput()
		return string(out), err
	}
	if err := os.CopyFS(dir, project.fs()); err != nil {
		t.Fatal(err)
	}
	if out, err := sh("git init -q && git add -A"); err != nil {
		t.Fatal(err, out)
	}
	found, err := Project(os.DirFS(dir))
	if err != nil || len(found.Checks) == 0 {
		t.Fatalf("found %v, %v", found, err)
	}
	defer func() {
		if litter, err := sh("git ls-files --others --modified --exclude-standard"); err != nil || litter != "" {
			t.Errorf("litter (%v):\n%s", err, litter)
		}
	}()
	for _, setup := range found.Setup {
		if out, err := sh(setup.Run); err != nil {
			t.Fatalf("%s: %v\n%s", setup.Run, err, out)
		}
	}
	for _, check := range found.Checks {
		if out, err := sh("cd " + quote("./"+check.Dir) + " || exit; " + check.Run); err != nil {
			return out, err
		}
	}
	return "", nil
}
