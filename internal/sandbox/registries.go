package sandbox

import (
	"context"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/egress"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// registryQuestions are shell commands that make each package manager say where it downloads from.
var registryQuestions = []string{
	`GOTOOLCHAIN=local go env GOPROXY GOSUMDB`,
	`npm config get registry`,
	`python3 -I -c 'from pip._internal.models.index import PyPI as i; print(i.netloc, i.file_storage_domain)'`,
	`COREPACK_ENABLE_NETWORK=0 yarn config get registry`,
	// Cargo cannot be asked, but it keeps a folder for each index that it has used, named HOST-HASH.
	`cd "${CARGO_HOME:-$HOME/.cargo}/registry/index" && for i in */config.json; do echo "${i%-*}"; grep -o '"dl": *"[^"]*' "$i"; done`,
	`gem sources`,
}

// registries returns a test for the hosts that this machine's package managers
// use. Each is asked at most once, outside the sandbox and away from any
// project's settings, and only when a command wants a host that is not listed.
func registries(ctx context.Context, env []string) func(egress.Endpoint) bool {
	answers := make([]func() []egress.Endpoint, len(registryQuestions))
	for i, question := range registryQuestions {
		answers[i] = sync.OnceValue(func() []egress.Endpoint {
			var answer strings.Builder
			// A package manager that is missing names no registry.
			_, _ = proc.Command{Args: []string{"/bin/sh", "-c", question}, Dir: "/", Env: env, Stdout: &answer, Timeout: 20 * time.Second, Sweep: true}.Run(ctx)
			return endpointsIn(answer.String())
		})
	}
	return func(e egress.Endpoint) bool {
		return slices.ContainsFunc(answers, func(answer func() []egress.Endpoint) bool { return slices.Contains(answer(), e) })
	}
}

// endpointsIn picks the URLs and the bare host names out of a package manager's answer.
func endpointsIn(answer string) (found []egress.Endpoint) {
	for _, word := range strings.FieldsFunc(answer, func(r rune) bool { return strings.ContainsRune(" \t\r\n,|\"", r) }) {
		if !strings.Contains(word, "://") {
			word = "https://" + word
		}
		if u, err := url.Parse(word); err == nil && strings.Contains(u.Host, ".") {
			found = append(found, egress.Of(u))
		}
	}
	return found
}
