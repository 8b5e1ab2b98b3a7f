package browser_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/browser"
)

func TestValidateNamesTheStepAndTheFix(t *testing.T) {
	t.Parallel()
	open, expect := step{Do: "go", URL: "/"}, step{Do: "expect", Text: "Saved"}
	refuses := func(want string, scenarios ...browser.Scenario) {
		t.Helper()
		if err := browser.Validate(scenarios); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	for want, bad := range map[string]step{
		`"tap" is no step; use go,`:       {Do: "tap"},
		`"file:///x" is not an address`:   {Do: "go", URL: "file:///x"},
		`"//a.test" is not an address`:    {Do: "go", URL: "//a.test"},
		`"@a.test" is not an address`:     {Do: "expect", URL: "@a.test"},
		`"" is not an address`:            {Do: "go"},
		"type has no text; it takes role": {Do: "type", Name: "Email", Text: "a"},
		"expect does not say what":        {Do: "expect", Text: " "},
		"wait does not say what":          {Do: "wait"},
		`"buton" is no ARIA role`:         {Do: "expect", Role: "buton", Absent: true},
		`"Entr" is no key`:                {Do: "press", Value: "Entr"},
		"status 200 is no error":          {Do: "go", URL: "/", Status: 200},
		"seconds is 61":                   {Do: "wait", Seconds: 61},
		"it has both":                     {Do: "expect", URL: "/", Text: "a"},
		"value":                           {Do: "type", Name: "a", Value: strings.Repeat("a", 1001)},
	} {
		refuses(`scenario "a": step 2: `+want, browser.Scenario{Name: "a", Steps: steps{open, bad, expect}})
	}
	good := browser.Scenario{Name: "a", Steps: steps{open, {Do: "press", Value: "Control++"}, expect}}
	if err := browser.Validate([]browser.Scenario{good}); err != nil {
		t.Error(err)
	}
	refuses("no scenario")
	refuses("two scenarios", good, good)
	refuses("no name", browser.Scenario{Steps: good.Steps})
	refuses("use desktop or phone", browser.Scenario{Name: "a", Size: "tablet", Steps: good.Steps})
	refuses("expects nothing", browser.Scenario{Name: "a", Steps: steps{open, {Do: "wait", Text: "a"}}})
	refuses("step 1: no page is open", browser.Scenario{Name: "a", Steps: steps{expect}})
	refuses("step 6: a scenario takes at most 5", browser.Scenario{Name: "a", Steps: slices.Repeat(steps{{Do: "screenshot"}}, 6)})
	refuses("50", browser.Scenario{Name: "a", Steps: slices.Repeat(good.Steps, 17)})
}
