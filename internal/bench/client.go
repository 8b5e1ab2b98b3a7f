package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// patience is how long a server may take over an answer before it is killed.
const patience = 3 * time.Minute

// A client speaks MCP to one server over stdio. Its clock stops when an answer's
// line has arrived, so no server is charged for the decoding of what it sent.
// The SDK's client would also give up on the greeting that Task Master prints there.
type client struct {
	bench  *bench
	server *exec.Cmd
	in     io.Writer
	out    *bufio.Reader
	close  func()

	instructions string
	requests     int
	// The tool calls so far, with the bytes that a model would have written and read.
	calls, written, read int64
}

// A call is a use of a tool, with the proof that it did its job.
type call struct {
	tool string
	args rig.Args
	// want is a pattern that the answer must match.
	want string
	// listed is how many different tasks the answer must name, at least.
	listed int
}

// An answer is the text that Claude Code would show its model, and how long it took.
type answer struct {
	text string
	took time.Duration
}

// connect starts a server, and agrees on the newest revision that all of them speak.
func (b *bench) connect(server *exec.Cmd) *client {
	in, inErr := server.StdinPipe()
	out, outErr := server.StdoutPipe()
	b.must(cmp.Or(inErr, outErr, server.Start()))
	c := &client{bench: b, server: server, in: in, out: bufio.NewReaderSize(out, 1<<16)}
	c.close = sync.OnceFunc(func() {
		defer time.AfterFunc(5*time.Second, c.kill).Stop()
		_, _ = in.Close(), server.Wait() // its answers are what counts
	})
	b.Cleanup(c.close)

	result, _, err := c.request("initialize", rig.Args{
		"protocolVersion": rig.Revision2025, "capabilities": rig.Args{}, "clientInfo": rig.Args{"name": "bench", "version": "1"},
	})
	b.must(err)
	c.instructions = result.Get("instructions").String()
	_, err = fmt.Fprintln(in, `{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	b.must(err)
	return c
}

func (c *client) kill() { _ = c.server.Process.Kill() }

func (c *client) request(method string, params rig.Args) (result gjson.Result, took time.Duration, err error) {
	c.requests++
	line := compact(rig.Args{"jsonrpc": "2.0", "id": c.requests, "method": method, "params": params}) + "\n"
	defer time.AfterFunc(patience, c.kill).Stop()
	start := time.Now()
	for _, err = io.WriteString(c.in, line); err == nil; {
		line, err = c.out.ReadString('\n')
		took = time.Since(start)
		if !strings.HasPrefix(line, "{") || gjson.Get(line, "method").Exists() || gjson.Get(line, "id").Int() != int64(c.requests) {
			continue
		}
		if result = gjson.Get(line, "result"); result.Exists() {
			return result, took, nil
		}
		err = fmt.Errorf("it answered %.500s", line)
	}
	return result, 0, fmt.Errorf("%s to %s: %w", method, c.server, err)
}

// tools returns the server's tool definitions.
func (c *client) tools() gjson.Result {
	result, _, err := c.request("tools/list", rig.Args{})
	c.bench.must(err)
	if !result.Get("tools.0.name").Exists() || result.Get("nextCursor").Exists() {
		c.bench.Fatalf("%s did not list all of its tools: %.500s", c.server, result.Raw)
	}
	return result.Get("tools")
}

// try makes a call, with the _meta that Claude Code adds. It is safe outside the section's goroutine.
func (c *client) try(call call) (answer, error) {
	meta := rig.Args{"claudecode/toolUseId": fmt.Sprint("toolu_", c.requests), "progressToken": c.requests}
	result, took, err := c.request("tools/call", rig.Args{"name": call.tool, "arguments": call.args, "_meta": meta})
	if err != nil {
		return answer{}, err
	}
	// The model sees structured content where there is any, and then none of the text.
	text := result.Get("structuredContent").Raw
	if text == "" {
		for _, part := range result.Get("content.#.text").Array() {
			text += part.String()
		}
	}
	if result.Get("isError").Bool() || !regexp.MustCompile(call.want).MatchString(text) || len(titlesIn(text)) < call.listed {
		return answer{}, fmt.Errorf("%+v was answered with %d tasks: %.500s", call, len(titlesIn(text)), text)
	}
	c.calls, c.written, c.read = c.calls+1, c.written+int64(len(compact(call.args))), c.read+int64(len(text))
	return answer{text, took}, nil
}

// do makes a call that must succeed.
func (c *client) do(call call) answer {
	answer, err := c.try(call)
	c.bench.must(err)
	return answer
}

func compact(args rig.Args) string {
	text, _ := json.Marshal(args) // plain data
	return string(text)
}
