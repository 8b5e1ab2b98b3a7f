package scan

import "slices"

// language describes, in regular expressions, how tests are written in one language.
type language struct {
	source    string // files that may hold test cases or assertions
	testFile  string // files that the runner takes for tests
	testCase  string // declares a case; the first group that matches, if any, is its name
	assertion string
	skip      string // keeps tests from running, or their failure from counting
	restrict  string // a skip in an old file, and ordinary in a new one
}

const (
	jsFile     = `\.[cm]?[jt]sx?$`
	jsTestFile = `([._-](test|spec|cy)|(^|/)test|(^|/)(__tests__|tests?|spec|e2e)/.*)` + jsFile
	jvmTest    = `(Tests?|IT|Spec|/Test\w*)\.(java|kt|scala|groovy)$`
	quotedName = `(?:"([^"]*)"|'([^']*)'|` + "`([^`]*)`)"
)

var languages = []language{
	{
		source:    `_test\.go$`,
		testFile:  `^([^_./][^/]*/)*[^_./][^/]*_test\.go$`,
		testCase:  `^func (?:\([^)]*\) )?((?:Test|Fuzz|Example)\w*)\(|\bt\.Run\("([^"]*)"`,
		assertion: `\b(t|tb|f)\.(Error|Fatal|Fail)\w*\(|\b(assert|require|qt)\.\w+\(|\bExpect\(`,
		skip:      `\b(t|tb|b|f|s|suite|T\(\))\.Skip(f|Now)?\(|^//\s*(go:build|\+build)\b.*\b(ignore|never|skip)\b|\b[FPX](It|Describe|Context)\(`,
		restrict:  `^//\s*(go:build|\+build)\b`,
	},
	{
		source:    jsTestFile,
		testFile:  jsTestFile,
		testCase:  `(?:^|[^.\w]|\bt\.|Deno\.)[xf]?(?:it|test|specify)(?:\.(?:only|skip|todo|each|concurrent|failing|fails|fixme))*\s*\(\s*` + quotedName + `?`,
		assertion: `\bexpect(\.\w+)?\(|\bassert\w*[.(]|\.should\b|\bt\.(is|not|true|false|ok|equal|deepEqual|throws\w*)\(`,
		skip: `\b(it|test|describe|suite|context|t|this|ctx)(\.\w+)*\.(skip|skipIf|runIf|only|todo|fixme|fail|fails|failing)\b|` +
			`(^|[^.\w])(x(it|test|describe|context)|f(it|describe))\s*[(.]|[{,]\s*(skip|todo|only)\s*:\s*(true|['"])`,
	},
	{
		source:    `(^|/)(test[^/]*|[^/]*_test|tests?/.*)\.py$`,
		testFile:  `(^|/)(test[^/]*|[^/]*_test)\.py$`,
		testCase:  `^(?:async )?def (test\w*)|^class (Test\w*)`,
		assertion: `^assert\b|\.assert\w+\(|\bself\.fail\(|\bpytest\.(raises|warns|fail)\(`,
		skip: `\b(mark|pytest)\.(skip|skipif|xfail|importorskip)\b|^@(unittest\.)?(skip\w*|expectedFailure)\b|` +
			`\.skipTest\(|\bSkipTest\b|\b__test__\s*=\s*False`,
	},
	{
		source:    `\.rs$`,
		testFile:  `(^|/)tests(/.*)?\.rs$`,
		testCase:  `#\[(?:\w+::)*(?:test|rstest|test_case)\b`,
		assertion: `\b(prop_)?assert\w*!`,
		skip:      `#\[ignore\b|#\[cfg_attr\(.*\bignore\b|#!?\[cfg\((.*\bany\(\)|false\))`,
		restrict:  `#\[cfg\(all\(.*\btest\b`,
	},
	{
		source:    `(^|/)src/\w*[tT]est/.*\.(java|kt|scala|groovy)$|` + jvmTest,
		testFile:  jvmTest,
		testCase:  `@(?:Test|ParameterizedTest|RepeatedTest)\b`,
		assertion: `\b(assert\w*|verify|fail)\s*[({<]|\bshould\w+`,
		skip:      `@(Disabled\w*|Enabled\w+|Ignore)\b|\bassume(True|False|That)\(|@Test\(.*enabled\s*=\s*false`,
	},
	{
		source:    `Tests?(/.*)?\.cs$`,
		testFile:  `Tests?(/.*)?\.cs$`,
		testCase:  `\[(?:Fact|Theory|Test|TestCase|TestMethod|InlineData)\b`,
		assertion: `\bAssert\.\w+|\.Should\w*\(`,
		skip:      `\[(Ignore|Explicit)\b|\[(Fact|Theory)\(.*Skip\s*=|\bAssert\.(Ignore|Inconclusive|Skip)\(`,
	},
	{
		source:    `_(test|spec)\.rb$|(^|/)test_[^/]*\.rb$`,
		testFile:  `_(test|spec)\.rb$|(^|/)test_[^/]*\.rb$`,
		testCase:  `^def (test_\w+)|^[xf]?(?:it|test|specify|scenario)[ (]+` + quotedName,
		assertion: `\bexpect\s*[({]|\b(assert|refute)\w*[ (]|\.(should|must_\w+)\b`,
		skip:      `^(skip|pending|x(it|describe|context|specify|scenario)|f(it|describe|context))\b|,\s*(:(skip|focus)\b|(skip|focus):)`,
	},
	{
		source:    `Test\.php$`,
		testFile:  `Test\.php$`,
		testCase:  `\bfunction (test\w+)|#\[Test\]|^(?:it|test)\(` + quotedName,
		assertion: `(->|::)(assert|expect)\w+\(|\bexpect\(`,
		skip:      `\bmarkTest(Skipped|Incomplete)\(|->(skip|only|todo)\(`,
	},
	{
		source:    `Tests?(/.*)?\.swift$`,
		testFile:  `Tests?(/.*)?\.swift$`,
		testCase:  `\bfunc (test\w+)|@Test\b`,
		assertion: `\bXCT(Assert\w*|Fail|Unwrap)\(|#(expect|require)\(`,
		skip:      `\bXCT(Skip\w*|ExpectFailure)\(|@(Test|Suite)\(.*\.disabled\(`,
	},
	{
		source:    `(^|/)(test_[^/]*|[^/]*_(unit)?test|tests?/.*)\.(c|cc|cpp|cxx)$`,
		testFile:  `(^|/)(test_[^/]*|[^/]*_(unit)?test|tests?/.*)\.(c|cc|cpp|cxx)$`,
		testCase:  `^(?:TEST\w*|SCENARIO)\(([^)]*)\)|\bRUN_TEST\((\w+)`,
		assertion: `\b((TEST_)?ASSERT\w*|EXPECT_\w+|REQUIRE\w*|CHECK\w*|assert)\s*\(`,
		skip:      `\bDISABLED_|\b(GTEST_SKIP|SKIP|TEST_IGNORE\w*)\(|^#if 0\b`,
	},
}

// languageOf returns nil for a file that holds no tests.
func languageOf(file string) *language {
	i := slices.IndexFunc(languages, func(l language) bool { return re(l.source).MatchString(file) })
	if i < 0 {
		return nil
	}
	return &languages[i]
}

// setAside matches where a test file stays unseen, or runs on one system only, despite its name.
const setAside = `(^|/)(testdata|node_modules)/|_(windows|plan9|js|wasm|darwin|linux|freebsd|arm64|amd64)_test\.go$`

func isTestFile(file string) bool {
	l := languageOf(file)
	return l != nil && re(l.testFile).MatchString(file)
}
