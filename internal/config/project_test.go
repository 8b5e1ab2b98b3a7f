package config_test

import (
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

func TestWordsAreUnderstoodAsPeopleTypeThem(t *testing.T) {
	got, err := config.ParseProject("kind = 'Software'\n[gates.legal]\nsigner = 'PERSON'\nguards = 'Claim'\nsubject = 'Task'\n")
	want := config.Project{Kind: config.Software, Public: true, Gates: map[string]config.Gate{
		"legal": {Signer: "person", Guards: config.Claim, Subject: config.OnTask},
	}}
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("got %+v, %v\nwant %+v", got, err, want)
	}
}

func TestBrokenSettingsNameTheLineAndTheCause(t *testing.T) {
	const start = "# Settings\nallow = [\n  'a',\n]\n"
	for text, want := range map[string]string{
		"kind = 'soft'":                          `line 5: kind "soft" is not known; use one of: software, hardware, hybrid`,
		"kind = 5":                               `line 5: kind "5" is not known`,
		"[gates.qa]\n\nsigner = 'human'":         `line 7: signer "human" is not known`,
		"[gates.a]\nguards = 'merge'\n[gates.b]": `line 6: step "merge" is not known`,
		"gates = { a = { subject = 'code' } }":   `line 5: subject "code" is not known`,
		"[[checks]]\ntimeout = 30\nrun = 'x'":    `line 6: "30" is not a length of time`,
		"[[checks]]\nrun = “make”":               `line 6: the value cannot be read: text goes in straight "quotes"`,
		"[[checks]]\ncommand = 'make'":           "line 6: there is no setting checks.command",
		"public =\u00a0true":                     "line 5: it has a no-break space",
		"kind = \"open":                          "line 5: ",
		"checks = [\n":                           "line ",
		"checks = ['make']":                      "line 5: checks takes tables",
		"public = 'no'":                          "line 5: public takes true or false, not this string",
		"[env]\nPORT = 80":                       "line 6: env.PORT takes text in quotes, not this integer",
		"public = true\npublic = false":          "line 6: key public is already defined",
		"[gates.a]\nthresholds = ['yield']":      `line 6: "yield" is not a threshold`,
		"[gates.a]\nthresholds = ['bugs != 0']":  `line 6: "bugs != 0" is not a threshold`,
		"[gates.a]\nthresholds = ['bugs <> 0']":  "line 6: ",
		"[[checks]]\nname = 'tests'":             "[[checks]] number 1 has no command",
		"[[checks]]\nrun = 'x'\nfull = true":     "every check is full",
		"[[checks]]\nrun = 'x'\ndir = '../a'":    "is outside the repository",
		"[[checks]]\nrun = 'x'\npaths = ['[']":   "is no pattern",
		"[known_failures]\nlint = ['a']":         "the name of 0 checks",
		"[worktree]\ncopy = ['.env*']":           "name each file",
		"[worktree]\nports = ['3000']":           "not a variable's name",
		"[[setup]]\nrun = 'x'\ncreates = ['/']":  "is outside the repository",
	} {
		if _, err := config.ParseProject(start + text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gives %v, want %q", text, err, want)
		}
	}
}

func TestStudioSettingsAreReadAsStrictly(t *testing.T) {
	home := config.Home(t.TempDir())
	if err := os.WriteFile(home.Path("config.toml"), []byte("\uFEFFname = 'Studio'\r\nlease = 30\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := home.Load(); err == nil || !strings.Contains(err.Error(), `config.toml line 2: "30" is not a length of time`) {
		t.Errorf("got %v", err)
	}
}

func TestAThresholdMayPutItsEqualsSignFirst(t *testing.T) {
	for typed, want := range map[string]string{"yield => 95": "yield >= 95", "bugs =< 2": "bugs <= 2"} {
		var got config.Threshold
		if err := got.UnmarshalText([]byte(typed)); err != nil || got.String() != want || !got.Holds(got.Bound) {
			t.Errorf("%q gives %#v, %v", typed, got, err)
		}
	}
}

func TestTwoSpellingsOfOneClientAreRefused(t *testing.T) {
	home := config.Home(t.TempDir())
	if err := os.WriteFile(home.Path("config.toml"), []byte("[clients.Acme]\nday_budget = 5\n[clients.acme]\nprofile = '/p'\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := home.Load(); err == nil || !strings.Contains(err.Error(), "two tables for the client acme") {
		t.Errorf("got %v", err)
	}
}
