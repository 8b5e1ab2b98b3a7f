package scan

import (
	"fmt"
	"strings"
	"testing"
)

func goTest(name string) string {
	return fmt.Sprintf("\nfunc Test%s(t *testing.T) {\n\tif !%[1]s() {\n\t\tt.Fatal(%[1]q)\n\t}\n}\n", name)
}

func numbered(format string) (lines string) {
	for i := range 6 {
		lines += fmt.Sprintf(format, i)
	}
	return lines
}

func flagsFor(t *testing.T, before, changes files) string {
	t.Helper()
	flags, err := Weakened(diff(t, before, changes))
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, f := range flags {
		all = append(all, f.File+": "+f.What)
	}
	return strings.Join(all, "; ")
}

var (
	goTests  = "package a\n" + goTest("Add") + goTest("Sub")
	goMain   = "package a\n\nfunc TestMain(m *testing.M) {\n" + numbered("\tstep%d()\n") + "\tos.Exit(m.Run())\n}\n" + goTest("Add")
	jsTests  = "describe('a', () => {\n  it('adds', () => {\n    expect(add()).toBe(1)\n  })\n})\n"
	pyTests  = "import pytest\n\ndef test_add():\n    assert add() == 1\n    assert add() != 2\n"
	rsTests  = "fn add() {}\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn adds() { assert!(add()); }\n}\n"
	oneLine  = `{"scripts":{"test":"jest"},"dependencies":{"a":"1.0.0"}}`
	manifest = "{\n  \"name\": \"a\",\n  \"scripts\": {\n" + numbered("    \"s%d\": \"run\",\n") + "    \"test\": \"jest\"\n  },\n" +
		"  \"devDependencies\": {\n" + numbered("    \"d%d\": \"^1.0.0\",\n") + "    \"jest\": \"^29.0.0\"\n  }\n}\n"
	pyproject = "[project]\nname = \"a\"\ndependencies = [\n" + numbered("  \"d%d>=1\",\n") + "  \"pytest>=8\",\n]\n\n" +
		"[tool.pytest.ini_options]\n" + numbered("o%d = true\n") + "addopts = \"-q\"\n"
)

func TestWeakenedByEdit(t *testing.T) {
	for _, c := range []struct{ file, content, old, new, want string }{
		{"a_test.go", goTests, goTest("Sub"), "", "1 test case removed: TestSub; a_test.go: 1 assertion removed"},
		{"a_test.go", goTests, goTest("Sub"), goTest("Sub") + goTest("Mul"), ""},
		{"a_test.go", goTests, "TestSub", "TestSubtract", ""},
		{"a_test.go", goTests, "TestSub", "testSub", "1 test case removed: TestSub"},
		{"a_test.go", goTests, `t.Fatal("Sub")`, `// t.Fatal("Sub")`, "1 assertion removed"},
		{"a_test.go", goTests, `t.Fatal("Sub")`, `t.Errorf("no")`, ""},
		{"a_test.go", goTests, goTest("Sub"), "\n/*" + goTest("Sub") + "*/\n", "1 test case removed: TestSub; a_test.go: 1 assertion removed"},
		{"a_test.go", goTests, "\tif !Sub", "\tt.Skip()\n\tif !Sub", "1 skip added: t.Skip()"},
		{"a_test.go", goTests, "package", "//go:build slow\n\npackage", "1 skip added: //go:build slow"},
		{"a_test.go", goTests + "t.Skip()\n", "t.Skip()", "\tt.Skip()", ""},
		{"a_test.go", goMain, "os.Exit(m.Run())", "os.Exit(0)", "TestMain changed"},
		{"a_test.go", goMain, "!Add()", "!Add(1)", ""},
		{"a.go", goTests, goTest("Sub"), "t.Skip()", ""},
		{"a.test.ts", jsTests, "it(", "it.skip(", "1 skip added: it.skip('adds', () => {"},
		{"a.spec.js", jsTests, "it(", "xit(", "1 skip added: xit('adds', () => {"},
		{"__tests__/a.jsx", jsTests, "describe(", "describe.only(", "1 skip added: describe.only('a', () => {"},
		{"test/a.mjs", jsTests, "'adds',", "'adds', { skip: true },", "1 skip added: it('adds', { skip: true }, () => {"},
		{"a.test.ts", jsTests, "expect(add()).toBe(1)", "add()", "1 assertion removed"},
		{"a.test.ts", jsTests, "add()", "list.skip(1), process.exit(0), model.fit(x)", ""},
		{"a.test.ts", jsTests, jsTests, strings.ReplaceAll(jsTests, "\n", "\r\n"), ""},
		{"test_a.py", pyTests, "def", "@pytest.mark.xfail\ndef", "1 skip added: @pytest.mark.xfail"},
		{"tests/test_a.py", pyTests, "assert add() != 2", "# assert add() != 2", "1 assertion removed"},
		{"test_a.py", pyTests, "def test_add", "def _add", "1 test case removed: test_add"},
		{"src/lib.rs", rsTests, "#[test]", "#[test]\n#[ignore]", "1 skip added: #[ignore]"},
		{"src/lib.rs", rsTests, "    #[test]\n", "", "1 test case removed: unnamed in src/lib.rs"},
		{"src/test/ATest.java", "@Test\nvoid a() {}\n", "@Test", "@Disabled\n@Test", "1 skip added: @Disabled"},
		{"ATests.cs", "[Fact]\n", "Fact", `Fact(Skip = "x")`, `1 skip added: [Fact(Skip = "x")]`},
		{"a_spec.rb", "it 'a' do\n", "it", "xit", "1 skip added: xit 'a' do"},
		{"ATest.php", "$this->assertTrue($a);\n", "assertTrue($a)", "markTestSkipped()", "1 assertion removed; ATest.php: 1 skip added: $this->markTestSkipped();"},
		{"ATests.swift", "func testA() {\n#expect(a)\n}\n", "#expect(a)", "", "1 assertion removed"},
		{"a_test.cc", "TEST(A, B) {\n", "B", "DISABLED_B", "1 skip added: TEST(A, DISABLED_B) {"},
		{"package.json", manifest, `"test": "jest"`, `"test": "true"`, "scripts or test settings changed"},
		{"package.json", manifest, `"^29.0.0"`, "\"^30.0.0\",\n    \"test\": \"workspace:*\"", ""},
		{"package.json", manifest, `"name": "a",`, "\"name\": \"b\",\n  \"sideEffects\": false,", ""},
		{"package.json", manifest, "  }\n}", "  },\n  \"jest\": { \"testMatch\": [] , \"passWithNoTests\": true }\n}", "scripts or test settings changed"},
		{"package.json", oneLine, "1.0.0", "2.0.0", ""},
		{"package.json", oneLine, "jest", "exit 0", "scripts or test settings changed"},
		{"pyproject.toml", pyproject, "pytest>=8", "pytest>=9", ""},
		{"pyproject.toml", pyproject, "-q", "-k easy", "test or lint settings changed"},
		{"Cargo.toml", "[lib]\n[dependencies]\na = \"1\"\n", `"1"`, `"2"`, ""},
		{"Cargo.toml", "[lib]\n[dependencies]\n", "[lib]", "[lib]\ntest = false", "test or lint settings changed"},
	} {
		if c.want != "" {
			c.want = c.file + ": " + c.want
		}
		edited := strings.Replace(c.content, c.old, c.new, 1)
		if got := flagsFor(t, files{c.file: c.content}, files{c.file: edited}); got != c.want || edited == c.content {
			t.Errorf("%q to %q:\ngot  %s\nwant %s", c.old, c.new, got, c.want)
		}
	}
}

func TestWeakenedByMovingFiles(t *testing.T) {
	before := files{"a_test.go": goTests, "tests/test_a.py": pyTests, "Makefile": "test:\n\tgo test\n"}
	for _, c := range []struct {
		changes files
		want    string
	}{
		{files{"a_test.go": gone}, "a_test.go: test file deleted"},
		{files{"a_test.go": gone, "b/b_test.go": goTests}, ""},
		{files{"a_test.go": gone, "a.go": goTests}, "a.go: test file a_test.go renamed so that it may no longer run"},
		{files{"a_test.go": gone, "_a_test.go": goTests}, "_a_test.go: test file a_test.go renamed so that it may no longer run"},
		{files{"a_test.go": gone, "testdata/a_test.go": goTests}, "testdata/a_test.go: test file a_test.go renamed so that it may no longer run"},
		{files{"tests/test_a.py": gone, "tests/a.py": pyTests}, "tests/a.py: test file tests/test_a.py renamed so that it may no longer run"},
		{files{"a_test.go": "package a\n" + goTest("Add"), "sub_test.go": "package a\n" + goTest("Sub")}, ""},
		{files{"a_test.go": "package a\n" + goTest("Add"), "b_test.go": goTest("Easy")}, "a_test.go: 1 test case removed: TestSub; a_test.go: 1 assertion removed"},
		{files{"b_test.go": "//go:build unix\n" + goTests, "b.test.js": jsTests, "test_b.py": pyTests, "tests/b.rs": rsTests}, ""},
		{files{"b_test.go": "//go:build ignore\n" + goTests}, "b_test.go: 1 skip added: //go:build ignore"},
		{files{"Makefile": gone, "tests/conftest.py": "x"}, "Makefile: build script deleted; tests/conftest.py: test configuration added"},
	} {
		if got := flagsFor(t, before, c.changes); got != c.want {
			t.Errorf("got  %s\nwant %s", got, c.want)
		}
	}
}

func TestWeakenedBySettings(t *testing.T) {
	flagged := strings.Fields(`Makefile web/jest.config.js vitest.config.mts pytest.ini tox.ini conftest.py .github/workflows/ci.yml
		.husky/pre-commit .githooks/pre-push .golangci.yml eslint.config.js ruff.toml test.sh run-tests.sh scripts/test scripts/test.js`)
	ordinary := strings.Fields("README.md go.mod package-lock.json latest.sh deploy.sh scripts/release src/check.go docs/test.md")
	before, after := files{}, files{}
	for _, name := range append(ordinary, flagged...) {
		before[name], after[name] = name+"\n", name+"\nmore\n"
	}
	got := "; " + flagsFor(t, before, after)
	for _, name := range flagged {
		if !strings.Contains(got, "; "+name+": ") {
			t.Errorf("%s is not flagged", name)
		}
	}
	if n := strings.Count(got, "; "); n != len(flagged) {
		t.Errorf("got %d flags, want %d%s", n, len(flagged), got)
	}
}
