package testreport

import (
	"strings"
	"testing"
	"testing/fstest"
)

func TestOnlyALoneRunnerIsTakenAtItsWord(t *testing.T) {
	checkout := fstest.MapFS{
		"package.json": {Data: []byte(`{"scripts": {"test": "node --test", "both": "jest && eslint .", "then": "jest", "postthen": "eslint .",
			"loop": "npm run loop", "via": "tsc && npm test", "vi": "vitest run"}}`)},
		"web/package.json":     {Data: []byte(`{"scripts": {"test": "vitest"}, "mocha": {"bail": true}, "jest": {}}`)},
		"web/vitest.config.ts": {Data: []byte(`export default {test: {bail: 1}}`)},
		"vite.config.ts":       {Data: []byte(`export default {test: {bail: 0}}`)},
	}
	for command, doubt := range map[string]string{
		`{ go list ./... | grep -q tests || { echo none; exit 1; }; } && go test -json $(go list -m)`: "",
		`A=1 .venv/bin/python3 -m pytest ${GAFFER_JUNIT:+--junitxml="$GAFFER_JUNIT"}`:                 "",

		"uv run --frozen --group dev python3 -m pytest": "",
		"npx mocha --reporter xunit":                    "",
		"npm run via":                                   "",
		"npm run vi -- --reporter=junit":                "",
		"pytest -x":                                     "-x in its command",
		"npm run vi -- --bail=1":                        "--bail in",
		"GOFLAGS=-failfast go test -json ./...":         "-failfast",
		"pytest && ruff check":                          "`ruff` comes after `pytest`",
		"pytest a; pytest b":                            "comes after",
		"npm run both":                                  "`eslint` comes after `jest`",
		"npm run then":                                  "postthen",
		"npm run loop":                                  "cannot tell",
		"npm test --workspaces":                         "cannot tell",
		"make test":                                     "cannot tell",
		"./all.sh pytest":                               "cannot tell",
		"cd web && npm test":                            "vitest.config.ts",
		"cd web && npx mocha":                           "package.json",
	} {
		report := Report{watched: true}
		report.Doubt(checkout, "", command, nil)
		if (report.Broken == "") != (doubt == "") || !strings.Contains(report.Broken, doubt) {
			t.Errorf("%s: got %q, want %q", command, report.Broken, doubt)
		}
	}
}

func TestPytestSaysThatItStoppedShort(t *testing.T) {
	report, shown := run(t, "test_a.py", "def test_old(): assert 0\ndef test_new(): assert 0", "pytest", "-qx")
	if report.Doubt(fstest.MapFS{}, "", "pytest", nil); !strings.Contains(report.Broken, "stopping after") {
		t.Errorf("broken: %q\n%s", report.Broken, shown)
	}
}

func TestAFailureOutsideAnyTestIsNotExcused(t *testing.T) {
	for command, line := range map[string]string{
		"npx jest":            "  ● Test suite failed to run\n",
		"npx playwright test": "  2 errors were not a part of any test, see above for details\n",
	} {
		var report Report
		report.Line([]byte(line))
		if report.Doubt(fstest.MapFS{}, "", command, nil); !strings.Contains(report.Broken, strings.TrimSpace(line)) {
			t.Errorf("%s: broken: %q", command, report.Broken)
		}
	}
}
