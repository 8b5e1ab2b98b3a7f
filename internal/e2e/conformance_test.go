package e2e

import (
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// withToken returns the address of a proxy that adds the token, which the
// conformance program cannot send. Host and Origin reach gaffer as they came.
func withToken(t *testing.T, server *rig.Server) string {
	t.Helper()
	target, err := url.Parse(server.URL)
	if err != nil {
		t.Fatal(err)
	}
	forwarder := httputil.ReverseProxy{Rewrite: func(r *httputil.ProxyRequest) {
		r.SetURL(target)
		r.Out.Host = r.In.Host
		r.Out.Header.Set("Authorization", "Bearer "+server.Token)
	}}
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_ = http.NewResponseController(w).EnableFullDuplex() // or a quick answer is sometimes cut short
		forwarder.ServeHTTP(w, r)
	}))
	t.Cleanup(func() {
		proxy.CloseClientConnections()
		proxy.Close()
	})
	return proxy.URL + "/mcp"
}

func TestConformanceScenariosPass(t *testing.T) {
	t.Parallel()
	const both = "tools-list prompts-list resources-list server-sse-multiple-streams dns-rebinding-protection "
	s := openShop(t)
	address := withToken(t, s.Serve())
	somePassed := regexp.MustCompile(`Passed: [1-9]\d*/\d+, 0 failed`)
	for _, suite := range []struct{ program, revision, scenarios string }{
		{"conformance-2025", rig.Revision2025, both + "server-initialize ping logging-set-level"},
		{"conformance-2026", rig.Revision2026, both + "caching sep-2164-resource-not-found http-header-validation"},
	} {
		for scenario := range strings.FieldsSeq(rig.Sample("tools-list", suite.scenarios)) {
			out := s.Run(s.Command(rig.Installed(t, suite.program), "server", "--url", address, "--scenario", scenario, "--spec-version", suite.revision))
			if out.Code != 0 || !somePassed.MatchString(out.Stdout) {
				t.Errorf("%s on %s: %s", scenario, suite.revision, out)
			}
		}
	}
}

func TestInspectorListsAndCallsTheTools(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	s := openShop(t)
	server := s.Serve()
	for title, target := range map[string][]string{
		"Over stdio": {rig.Gaffer(t), "mcp"},
		"Over HTTP":  {server.URL + "/mcp", "--transport", "http", "--header", "Authorization: Bearer " + server.Token},
	} {
		inspect := func(want string, request ...string) {
			t.Helper()
			cmd := s.Command(rig.Installed(t, "mcp-inspector"), "--cli")
			cmd.Args = append(append(cmd.Args, target...), request...)
			if out := s.Run(cmd); out.Code != 0 || !strings.Contains(out.Stdout, want) {
				t.Errorf("%s, %v: %s", title, request, out)
			}
		}
		inspect(`"name": "onboard_client"`, "--method", "tools/list")
		inspect(`"state": "pending"`, "--method", "tools/call", "--tool-name", "enqueue_task", "--tool-arg", "title="+title, `acceptance=["It works"]`)
		s.Call("list_tasks", args{"query": title + " works"}).Want("total", "1")
	}
}
