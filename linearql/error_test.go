package linearql_test

import (
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/linearql"
)

func answeredWith(t *testing.T, status int, header map[string]string, body string) *linearql.Error {
	t.Helper()
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for name, value := range header {
			w.Header().Set(name, value)
		}
		w.WriteHeader(status)
		fmt.Fprint(w, body)
	}))
	defer server.Close()
	err := linearql.Client{URL: server.URL, HTTP: server.Client(), Authorize: linearql.Key("made-up")}.UpdateComment(t.Context(), "id", "body")
	failure, ok := errors.AsType[*linearql.Error](err)
	if !ok {
		t.Fatalf("status %d with %s gave %v", status, body, err)
	}
	return failure
}

func TestFailuresAreToldByTheirBodyFirst(t *testing.T) {
	saying := func(message, extensions string) string {
		return fmt.Sprintf(`{"data": null, "errors": [{"message": %q, "extensions": {%s}}]}`, message, extensions)
	}
	for _, c := range []struct {
		status int
		body   string
		want   linearql.Kind
	}{
		{400, saying("Slow down", `"code": "RATELIMITED"`), linearql.RateLimited},
		{200, saying("Slow down", `"type": "ratelimited"`), linearql.RateLimited},
		{429, "", linearql.RateLimited},
		{400, saying("Who?", `"type": "authentication error"`), linearql.Unauthorized},
		{200, saying("No", `"code": "FORBIDDEN"`), linearql.Forbidden},
		{200, saying("Entity not found: Comment", `"code": "INPUT_ERROR"`), linearql.NotFound},
		{400, saying("conflict on insert of Comment", `"code": "INPUT_ERROR"`), linearql.Duplicate},
		{200, saying("Argument Validation Error", `"userError": true, "statusCode": 500`), linearql.Refused},
		{400, saying("Query too complex", ""), linearql.Refused},
		{200, saying("Busy", `"type": "lock timeout"`), linearql.Transient},
		{502, "<html>Bad gateway</html>", linearql.Transient},
		{200, "<html>Sign in to this network</html>", linearql.Transient},
		{200, `{"data": null}`, linearql.Transient},
		{200, `{"data": {"commentUpdate": {"success": false}}}`, linearql.Transient},
	} {
		if got := answeredWith(t, c.status, nil, c.body); got.Kind != c.want {
			t.Errorf("status %d with %s is of kind %d, want %d", c.status, c.body, got.Kind, c.want)
		}
	}
}

func TestARateLimitLastsAsItsHeadersSay(t *testing.T) {
	in := func(d time.Duration) string { return fmt.Sprint(time.Now().Add(d).UnixMilli()) }
	for want, header := range map[time.Duration]map[string]string{
		time.Minute:     nil,
		5 * time.Minute: {"Retry-After": "300"},
		10 * time.Minute: {
			"X-RateLimit-Requests-Remaining": "900", "X-RateLimit-Requests-Reset": in(time.Hour),
			"X-RateLimit-Complexity-Remaining": "40", "X-RateLimit-Complexity-Reset": in(10 * time.Minute),
		},
	} {
		if got := time.Until(answeredWith(t, 429, header, "").Until); (got - want).Abs() > 30*time.Second {
			t.Errorf("%v gave %s, want %s", header, got, want)
		}
	}
}
