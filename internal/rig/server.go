package rig

import (
	"net/http"
	"strings"
	"syscall"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// A Server is a running `gaffer serve`. It stops when the test ends.
type Server struct {
	URL   string // http://127.0.0.1:PORT
	Token string

	t    T
	log  *transcript
	kill func()
}

// Serve starts `gaffer serve` on a free loopback port, with any further
// arguments, and waits until it listens.
func (w *World) Serve(args ...string) *Server {
	w.t.Helper()
	listening, exited := make(chan string, 1), make(chan struct{})
	s := &Server{t: w.t, log: &transcript{onLine: func(line string) {
		if url, ok := strings.CutPrefix(line, "gaffer is listening on "); ok {
			listening <- url
		}
	}}}
	cmd := w.Command(Gaffer(w.t), append([]string{"serve", "--addr", "127.0.0.1:0"}, args...)...)
	cmd.Stderr = s.log
	check(w.t, cmd.Start())
	go func() {
		defer close(exited)
		_ = cmd.Wait() // the log says why
	}()
	s.kill = func() { _ = cmd.Process.Kill(); <-exited }
	w.t.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		select {
		case <-exited:
		case <-time.After(30 * time.Second):
			_ = cmd.Process.Kill()
			w.t.Fatalf("gaffer serve ignored SIGTERM: %s", s.log)
		}
	})

	select {
	case s.URL = <-listening:
	case <-exited:
		w.t.Fatalf("gaffer serve ended: %s", s.log)
	case <-time.After(patience):
		w.t.Fatalf("gaffer serve never listened: %s", s.log)
	}
	s.Token = strings.TrimSpace(w.Folder(w.GafferHome).Read("token"))
	return s
}

// Kill ends the server as a crash would, and waits until it has gone.
func (s *Server) Kill() { s.kill() }

// Connect opens an MCP session over streamable HTTP.
func (s *Server) Connect(client Client) *Session {
	s.t.Helper()
	return client.connect(s.t, &mcp.StreamableClientTransport{
		Endpoint:   s.URL + "/mcp",
		HTTPClient: &http.Client{Transport: bearer(s.Token)},
	}, s.log)
}

// bearer is a transport that sends its token with each request.
type bearer string

func (token bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	req = req.Clone(req.Context())
	req.Header.Set("Authorization", "Bearer "+string(token))
	return http.DefaultTransport.RoundTrip(req)
}
