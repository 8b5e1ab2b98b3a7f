package e2e

import (
	"bufio"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// rawStdio starts gaffer mcp on a revision. What it returns sends
// lines, and requires the next line that comes back to hold each of the texts.
func rawStdio(t *testing.T, revision string) (exchange func(lines string, want ...string)) {
	t.Helper()
	server := rig.New(t).Command(rig.Gaffer(t), "mcp")
	in, err := server.StdinPipe()
	out, errToo := server.StdoutPipe()
	if err != nil || errToo != nil || server.Start() != nil {
		t.Fatal("gaffer mcp did not start", err, errToo)
	}
	t.Cleanup(func() { _, _ = in.Close(), server.Wait() })
	answers := bufio.NewReader(out)
	exchange = func(lines string, want ...string) {
		t.Helper()
		defer time.AfterFunc(time.Minute, func() { _ = server.Process.Kill() }).Stop()
		_, _ = fmt.Fprintln(in, lines) // a server that has gone shows in the answer
		answer, err := answers.ReadString('\n')
		for _, text := range want {
			if !strings.Contains(answer, text) {
				t.Fatalf("%.200s was answered %.300q, want %s: %v", lines, answer, text, err)
			}
		}
	}
	exchange(rpcLine("0", "initialize", `{"protocolVersion":"`+revision+`","capabilities":{},"clientInfo":{"name":"raw","version":"1"}}`), `"result"`)
	return exchange
}

// rpcLine returns a request, or with no id a notification.
func rpcLine(id, method, params string) string {
	if id != "" {
		id = `"id":` + id + ","
	}
	if params != "" {
		params = `,"params":` + params
	}
	return fmt.Sprintf(`{"jsonrpc":"2.0",%s"method":%q%s}`, id, method, params)
}

func rpcBatch(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }

func TestABatchIsAnsweredWholeOnEveryRevision(t *testing.T) {
	t.Parallel()
	one, notice := rpcLine("1", "ping", ""), rpcLine("", "notifications/initialized", "")
	for _, revision := range []string{"2025-03-26", "2025-11-25"} {
		exchange := rawStdio(t, revision)
		exchange(rpcBatch(one, rpcLine(`"b"`, "tools/list", "")), `[{`, `"id":1,"result"`, `"id":"b","result"`)
		exchange(rpcBatch(notice, one, notice), `[{"jsonrpc":"2.0","id":1,"result":{}}]`)
		exchange(rpcBatch(notice)+"\n"+rpcBatch(notice)+"\n"+one, `{"jsonrpc":"2.0","id":1,"result":{}}`)
		exchange(rpcBatch(one, one), `"code":-32600`, "in use")
		exchange(rpcBatch(one, "7"), `"code":-32600`)
		exchange(rpcBatch(), `"code":-32600`)
		exchange(rpcBatch(one), `[{"jsonrpc":"2.0","id":1,"result":{}}]`)
	}
}

func TestNoMessageEndsASessionOnStandardInput(t *testing.T) {
	t.Parallel()
	exchange := rawStdio(t, "2025-11-25")
	exchange(`{"jsonrpc":2,"jsonrpc":"2.0","id":1,"method":"ping"}`, `"code":-32600`)
	exchange(`{"jsonrpc":"2.0","id":1,"method":"ping"} {"jsonrpc":"2.0","id":2,"method":"ping"}`, `"code":-32700`)
	exchange(`{"jsonrpc":"2.0","id":99,"result":{}}`+"\n"+rpcLine("1", "ping", ""), `"id":1,"result"`)
	stateless := `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`
	for method := range strings.FieldsSeq(`initialize ping server/discover tools/list tools/call prompts/list prompts/get resources/list resources/read
		resources/templates/list resources/subscribe resources/unsubscribe completion/complete logging/setLevel nonsense
		notifications/initialized notifications/cancelled notifications/progress notifications/roots/list_changed`) {
		for _, params := range []string{
			"", "null", "{}", "[]", "7", `{"_meta":null}`, `{"cursor":"x"}`, stateless,
			`{"name":"status","arguments":null,"uri":"gaffer://","ref":null}`, `{"name":"status","arguments":7,"requestState":"{","inputResponses":{"sign":null}}`,
		} {
			exchange(rpcLine("", method, params)+"\n"+rpcLine("5", method, params), `"id":5`)
		}
	}
}

func TestAClientMaySendAllThatItHasBeforeItReads(t *testing.T) {
	t.Parallel()
	// Each refusal repeats the method, so both the requests and the answers are more than a pipe holds.
	var lines []string
	for n := range 300 {
		lines = append(lines, rpcLine(fmt.Sprint(n+1), strings.Repeat("x", 2000), ""), rpcBatch(rpcLine(fmt.Sprint(-n-1), "ping", "")))
	}
	exchange := rawStdio(t, "2025-11-25")
	exchange(strings.Join(lines, "\n"), `"id":`)
	for range len(lines) - 1 {
		exchange("", `"id":`)
	}
}
