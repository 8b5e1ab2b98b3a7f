package detect_test

import (
	"fmt"
	"testing"
	"testing/fstest"

	"github.com/gaffer-mcp/gaffer/internal/detect"
)

func TestAppIsAKnownServerThatCanBeGivenAPort(t *testing.T) {
	for script, want := range map[string]string{
		"vite":                 `npm run dev -- --port "$PORT"`,
		"next dev --turbopack": "npm run dev",
		"vite build --watch":   "",
		"next dev -p 4000":     "",
		"tsc && vite":          "",
		"nodemon cli.js":       "",
	} {
		var got string
		if app := detect.App(fstest.MapFS{"package.json": {Data: fmt.Appendf(nil, `{"scripts": {"dev": %q}}`, script)}}, ""); app != nil {
			got = app.Run
		}
		if got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}
