package mcpserver

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// lines passes on the lines of standard input that are JSON-RPC, and answers
// any other with an error. The SDK would end the session at the first.
type lines struct {
	io.Closer
	in *bufio.Reader
	// out is shared with the SDK. Each of us writes a line at a time, and a file takes one write at a time.
	out     io.Writer
	pending []byte
}

func newLines(in io.ReadCloser, out io.Writer) io.ReadCloser {
	return &lines{Closer: in, in: bufio.NewReader(in), out: out}
}

func (l *lines) Read(p []byte) (int, error) {
	for len(l.pending) == 0 {
		line, err := l.next()
		if len(line) == 0 && err != nil {
			return 0, err
		}
		if fault := faultOf(line); fault != nil {
			if err := json.NewEncoder(l.out).Encode(map[string]any{"jsonrpc": "2.0", "id": nil, "error": fault}); err != nil {
				return 0, err
			}
		} else if line = bytes.TrimSpace(line); len(line) > 0 {
			line = append(line, '\n')
			l.pending = line
		}
	}
	n := copy(p, l.pending)
	l.pending = l.pending[n:]
	return n, nil
}

// next returns a line. Of one that is too long it keeps only enough to show that.
func (l *lines) next() (line []byte, err error) {
	for more := true; more && err == nil; {
		var piece []byte
		if piece, more, err = l.in.ReadLine(); len(line) <= limit.Message {
			line = append(line, piece...)
		}
	}
	return line, err
}

func faultOf(line []byte) *jsonrpc.Error {
	switch {
	case len(line) > limit.Message:
		return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf("the line is over the limit of %d MiB; send less", limit.Message>>20)}
	case len(bytes.TrimSpace(line)) == 0, isPlainRequest(line):
		return nil
	case !json.Valid(line):
		return &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON; send one message a line"}
	}
	var batch []json.RawMessage
	if bytes.TrimSpace(line)[0] != '[' || json.Unmarshal(line, &batch) != nil || len(batch) == 0 {
		batch = []json.RawMessage{line}
	}
	for _, message := range batch {
		if _, err := jsonrpc.DecodeMessage(message); err != nil {
			return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: "the line is not a JSON-RPC 2.0 message: " + limit.Clip(err.Error(), limit.Title)}
		}
	}
	return nil
}

// isPlainRequest recognises what the SDK is sure to accept. Asking its decoder takes 64 KiB for each line.
func isPlainRequest(line []byte) bool {
	const deepest = 1000 // for the SDK
	var fields map[string]json.RawMessage
	return json.Unmarshal(line, &fields) == nil && string(fields["jsonrpc"]) == `"2.0"` && bytes.HasPrefix(fields["method"], []byte(`"`)) &&
		fields["error"] == nil && len(bytes.Trim(fields["id"], "0123456789")) == 0 && len(fields["id"]) < limit.Name &&
		bytes.Count(line, []byte("["))+bytes.Count(line, []byte("{")) < deepest
}
