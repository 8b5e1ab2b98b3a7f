package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// lines carries JSON-RPC a line at a time, and answers a line that it cannot
// read with an error. The SDK's own transport would end the session there.
type lines struct {
	in       *bufio.Reader
	messages chan jsonrpc.Message
	// ended says why there will be no more messages.
	ended context.Context //nolint:containedctx // it is the connection's life, and no call's
	end   context.CancelCauseFunc

	batches batches

	// writing is held while the client does not read. Reading must not wait for it, since a client may send all that it has first.
	writing sync.Mutex
	out     io.Writer
}

func newLines(in io.Reader, out io.Writer) *lines {
	l := &lines{in: bufio.NewReader(in), messages: make(chan jsonrpc.Message), out: out, batches: batches{of: map[jsonrpc.ID]*batch{}}}
	l.ended, l.end = context.WithCancelCause(context.Background())
	return l
}

// Connect reads in the background, since nothing can interrupt the reading of a terminal.
func (l *lines) Connect(context.Context) (mcp.Connection, error) {
	go func() { l.end(l.listen()) }()
	return l, nil
}

func (l *lines) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-l.messages:
		return message, nil
	case <-l.ended.Done():
		return nil, context.Cause(l.ended)
	}
}

func (l *lines) Write(_ context.Context, message jsonrpc.Message) error {
	line, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	if response, ok := message.(*jsonrpc.Response); ok {
		if line = l.batches.answer(response.ID, line); line == nil {
			return nil
		}
	}
	l.writing.Lock()
	defer l.writing.Unlock()
	_, err = l.out.Write(append(line, '\n'))
	return err
}

func (l *lines) Close() error {
	l.end(io.EOF)
	return nil
}

func (*lines) SessionID() string { return "" }

func (l *lines) listen() error {
	for {
		line, err := l.next()
		if len(line) == 0 && err != nil {
			return err
		}
		messages, fault := l.decode(line)
		if fault != nil {
			if err := l.refuse(fault); err != nil {
				return err
			}
		}
		for _, message := range messages {
			select {
			case l.messages <- message:
			case <-l.ended.Done():
				return nil
			}
		}
	}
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

// decode returns a line's message, or those of its batch.
func (l *lines) decode(line []byte) (messages []jsonrpc.Message, _ *jsonrpc.Error) {
	if len(line) > limit.Message {
		return nil, invalid("the line is over the limit of %d MiB; send less", limit.Message>>20)
	}
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return nil, nil
	}
	if !json.Valid(line) {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeParseError, Message: "the line is not JSON; send one message a line"}
	}
	var parts []json.RawMessage
	batched := line[0] == '[' && json.Unmarshal(line, &parts) == nil && len(parts) > 0
	if !batched {
		parts = []json.RawMessage{line}
	}
	for _, part := range parts {
		message, err := jsonrpc.DecodeMessage(part)
		if err != nil {
			return nil, invalid("the line is not a JSON-RPC 2.0 message: %s", limit.Clip(err.Error(), limit.Title))
		}
		messages = append(messages, message)
	}
	if batched && !l.batches.add(messages) {
		return nil, invalid("an id in the batch is in use; give each request its own")
	}
	return messages, nil
}

// refuse writes the id as null, which the SDK's encoder would leave out.
func (l *lines) refuse(fault *jsonrpc.Error) error {
	l.writing.Lock()
	defer l.writing.Unlock()
	return json.NewEncoder(l.out).Encode(map[string]any{"jsonrpc": "2.0", "id": nil, "error": fault})
}

func invalid(format string, args ...any) *jsonrpc.Error {
	return &jsonrpc.Error{Code: jsonrpc.CodeInvalidRequest, Message: fmt.Sprintf(format, args...)}
}
