package config_test

import (
	"reflect"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/config"
)

func TestKnownFailuresAreReplacedAndTheRestIsKept(t *testing.T) {
	const checks = "# mine\n[[checks]]\nrun = 'go test' # and this\n"
	known := config.KnownFailures{"go test": {`it's "new"`}}
	for before, kept := range map[string]string{
		checks: checks,
		checks + "[known_failures]\n'go test' = ['old']":                  checks,
		"[ known_failures ]\n# why\n'go test' = [\n 'old',\n]\n" + checks: checks,
		"known_failures = {'go test' = ['old']}\n" + checks:               "go test",
	} {
		after, err := config.WithKnownFailures(before, known)
		got, _ := config.ParseProject(after)
		if err != nil || !reflect.DeepEqual(got.KnownFailures, known) || !strings.Contains(after, kept) {
			t.Errorf("%q became %q (%v)", before, after, err)
		}
	}
}
