package config

import (
	"fmt"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
)

// Settings are refused in the file's name and without Go's, or else mean the same once gaffer has written them out.
func FuzzProject(f *testing.F) {
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{
			"kind = 'Hybrid'\npublic = false\n\n[[checks]]\nrun = \"make test\"\ntimeout = '90s'\n",
			"checks = [{run = 'a'}]\n[gates.legal]\nguards = 'deliver'\nsubject = 'change'\nsigner = 'person'\n",
		},
		Words:  []string{"\n", "\r\n", " ", "\u00a0", "'", `"`, `"""`, "[", "]", "{", "}", ".", ",", "=", "#", "1", "true", "[app]\n", "[worktree]\n", "[[checks]]\n", "full = true\n", "name = 'a'\n"},
		Rounds: 2000,
	}, func(text string) error {
		p, err := ParseProject(text)
		if err != nil {
			if message := err.Error(); !strings.HasPrefix(message, ProjectFile) || strings.Contains(message, "%!") && !strings.Contains(text, "%") {
				return fmt.Errorf("the refusal is: %w", err)
			}
			return nil
		}
		written, _ := p.Render()
		again, err := ParseProject(written)
		if rewritten, _ := again.Render(); err != nil || rewritten != written {
			return fmt.Errorf("%q came back as %q: %w", written, rewritten, err)
		}
		return nil
	})
}
