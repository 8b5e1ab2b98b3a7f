package outbox

import (
	"io"
	"net/http"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Transport is [http.DefaultTransport] with answers that fail past [limit.Response].
type Transport struct{}

// RoundTrip implements [http.RoundTripper].
func (Transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err == nil {
		response.Body = struct {
			io.Reader
			io.Closer
		}{limit.Reader(response.Body, limit.Response), response.Body}
	}
	return response, err
}
