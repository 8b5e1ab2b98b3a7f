package browser_test

import (
	"encoding/json"
	"fmt"
	"net/url"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
)

// A valid scenario stays in the app, expects something, and can be shown to a reviewer on one line.
func FuzzScenario(f *testing.F) {
	const app = "127.0.0.1:3000"
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{
			`{"name":"a","size":"phone","steps":[{"do":"go","url":"/cart?step=2#x","status":404},{"do":"expect","url":"/"}]}`,
			`{"name":"a","steps":[{"do":"go","url":"/"},{"do":"press","value":"Shift+Tab"},{"do":"expect","role":"button","name":"Pay","absent":true}]}`,
			`{"name":"a","steps":[{"do":"go","url":"/"},{"do":"type","name":"To","in":"Row","value":"b"},{"do":"wait","seconds":1},{"do":"expect","text":"Sent"}]}`,
		},
		Words:  []string{"/", "//", `\\`, "@", "#", "?", "%", ":", " ", "+", `\n`, `\t`, `\r`, `\u2028`, `\u0000`, "-", "click", "select", "screenshot", `"role":"link",`, `"url":"/a",`},
		Rounds: 3000,
	}, func(text string) error {
		var s browser.Scenario
		if valid := json.Unmarshal([]byte(text), &s) == nil && browser.Validate([]browser.Scenario{s}) == nil; !valid {
			return nil
		}
		for _, step := range s.Steps {
			if address, err := url.Parse("http://" + app + step.URL); err != nil || address.Host != app {
				return fmt.Errorf("%q leaves the app: %w", step.URL, err)
			}
		}
		if shown := s.String(); strings.ContainsAny(shown, "\r\n") || !strings.Contains(shown, "; expect ") {
			return fmt.Errorf("it is shown as %q", shown)
		}
		return nil
	})
}
