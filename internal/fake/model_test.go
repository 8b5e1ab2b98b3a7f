package fake_test

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/fake"
)

const (
	prompt = `{"role":"user","content":"Please WORK."}`
	call   = `{"role":"assistant","content":[{"type":"tool_use","id":"a","name":"mcp__gaffer__claim_task","input":{}}]}`
	result = `{"role":"user","content":[{"type":"tool_result","tool_use_id":"a","content":"{\"claim\":\"c1\"}"}]}`
)

func body(tools string, messages ...string) string {
	return fmt.Sprintf(`{"model":"m","max_tokens":9,"tools":[%s],"messages":[%s]}`, tools, strings.Join(messages, ","))
}

func post(t *testing.T, url, key, body string) (int, gjson.Result) {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("X-Api-Key", key)
	req.Header.Set("Anthropic-Version", "2023-06-01")
	resp, err := http.DefaultClient.Do(req)
	if err != nil {
		t.Fatal(err)
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(resp.Body)
	if err != nil {
		t.Fatal(err)
	}
	return resp.StatusCode, gjson.ParseBytes(answer)
}

func TestModelRefusesBadRequests(t *testing.T) {
	model := fake.NewModel(t)
	for _, tc := range []struct {
		name, path, key, body string
		status                int
		want                  string
	}{
		{name: "wrong key", key: "other", body: body("", prompt), status: 401, want: "x-api-key"},
		{name: "wrong path", path: "/v1/complete", body: body("", prompt), status: 404, want: "Not found"},
		{name: "broken JSON", body: "{", status: 400, want: "not valid"},
		{name: "no model", body: "{}", status: 400, want: "model"},
		{name: "no limit", body: `{"model":"m"}`, status: 400, want: "max_tokens"},
		{name: "no messages", body: body(""), status: 400, want: "at least one"},
		{name: "unknown role", body: body("", `{"role":"tool","content":"x"}`), status: 400, want: "role"},
		{name: "call without result", body: body("", prompt, call, prompt), status: 400, want: "without tool_result"},
		{name: "result without call", body: body("", result), status: 400, want: "unexpected tool_use_id"},
		{name: "dot in tool name", body: body(`{"name":"a.b"}`, prompt), status: 400, want: "pattern"},
		{name: "array schema", body: body(`{"name":"a","input_schema":{"type":"array"}}`, prompt), status: 400, want: "'object'"},
	} {
		t.Run(tc.name, func(t *testing.T) {
			status, answer := post(t, model.URL+cmp.Or(tc.path, "/v1/messages"), cmp.Or(tc.key, fake.APIKey), tc.body)
			if status != tc.status || !strings.Contains(answer.Get("error.message").String(), tc.want) {
				t.Errorf("got %d %s, want %d and %q", status, answer, tc.status, tc.want)
			}
		})
	}
}

func TestStepReadsAnEarlierResult(t *testing.T) {
	model := fake.NewModel(t)
	model.On("WORK",
		fake.Call("mcp__gaffer__claim_task", nil),
		fake.Call("mcp__gaffer__deliver", fake.Args{"claim": fake.From("claim_task", "claim")}),
	)

	_, answer := post(t, model.URL+"/v1/messages", fake.APIKey, body("", prompt, call, result))

	if got := answer.Get("content.0.input.claim").String(); got != "c1" {
		t.Errorf("claim = %q, want c1, in %s", got, answer)
	}
}

// failures collects what a model reports, in place of failing the test.
type failures struct {
	testing.TB
	got chan string
}

func (f failures) Errorf(format string, args ...any) { f.got <- fmt.Sprintf(format, args...) }

func TestModelFailsATestThatLeavesItsScript(t *testing.T) {
	for want, request := range map[string]string{
		"no prompt has the marker":       body("", `{"role":"user","content":"Please reWORK."}`),
		"WORK has no step 3":             body("", prompt, call, result, call, result),
		"stopped after 1 of its 2 steps": body("", prompt),
		"claim_task has no worktree":     body("", prompt, call, result),
	} {
		t.Run(want, func(t *testing.T) {
			got := make(chan string, 8)
			t.Cleanup(func() { // runs after the model's own
				close(got)
				if first := <-got; !strings.Contains(first, want) {
					t.Errorf("the model reported %q, want %q", first, want)
				}
			})
			model := fake.NewModel(failures{t, got})
			model.On("WORK", fake.Bash("true"), fake.Call("Read", fake.Args{"file_path": fake.From("claim_task", "worktree")}))
			post(t, model.URL+"/v1/messages", fake.APIKey, request)
		})
	}
}
