package e2e

import (
	"encoding/json"
	"io"
	"maps"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// apiClient calls the HTTP API, and holds each answer against the server's own OpenAPI description.
type apiClient struct {
	t           *testing.T
	url         string
	header      http.Header
	description gjson.Result
	// seen has each "METHOD path status" that has been answered.
	seen *sync.Map
}

func newAPIClient(t *testing.T, server *rig.Server) apiClient {
	t.Helper()
	c := apiClient{t: t, url: server.URL, header: http.Header{"Authorization": {"Bearer " + server.Token}}, seen: new(sync.Map)}
	_, description := c.send("GET /openapi.json", "")
	c.description = gjson.Parse(description)
	return c
}

func (c apiClient) with(name, value string) apiClient {
	c.header = maps.Clone(c.header)
	c.header.Set(name, value)
	return c
}

// send makes a request such as "GET /tasks". It is safe in any goroutine.
func (c apiClient) send(request, body string) (status int, answer string) {
	method, path, _ := strings.Cut(request, " ")
	r, err := http.NewRequestWithContext(c.t.Context(), method, c.url+path, strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	r.Header = c.header
	response, err := http.DefaultClient.Do(r)
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	raw, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, err.Error()
	}
	return response.StatusCode, string(raw)
}

// want makes a request that must be answered with the status, in the described shape, and with each of the texts.
func (c apiClient) want(status int, request, body string, texts ...string) gjson.Result {
	c.t.Helper()
	got, answer := c.send(request, body)
	if got != status {
		c.t.Fatalf("%s %.200s gave %d, want %d: %s", request, body, got, status, answer)
	}
	for _, text := range texts {
		if !strings.Contains(answer, text) {
			c.t.Errorf("%s %.200s does not say %s: %s", request, body, text, answer)
		}
	}
	route, _, _ := strings.Cut(request, "?")
	if strings.HasPrefix(route, "GET /tasks/") {
		route = "GET /tasks/{id}"
	}
	c.seen.Store(route+" "+strconv.Itoa(status), true)
	if err := c.conforms(route, status, answer); err != nil {
		c.t.Errorf("the %d of %s is not as described: %v\n%s", status, request, err, answer)
	}
	return gjson.Parse(answer)
}

func (c apiClient) conforms(route string, status int, answer string) error {
	method, path, _ := strings.Cut(route, " ")
	response := c.description.Get("paths").Map()[path].Get(strings.ToLower(method) + ".responses." + strconv.Itoa(status))
	if ref := response.Get("$ref").Str; ref != "" {
		response = c.description.Get(strings.ReplaceAll(ref[len("#/"):], "/", "."))
	}
	if response.Get("content.text/plain").Exists() {
		return nil
	}
	whole := `{"allOf": [` + response.Get("content.application/json.schema").Raw + `], "$defs": ` + c.description.Get("components.schemas").Raw + `}`
	var schema jsonschema.Schema
	if err := json.Unmarshal([]byte(strings.ReplaceAll(whole, "#/components/schemas/", "#/$defs/")), &schema); err != nil {
		return err
	}
	resolved, err := schema.Resolve(nil)
	if err != nil {
		return err
	}
	return resolved.Validate(gjson.Parse(answer).Value())
}
