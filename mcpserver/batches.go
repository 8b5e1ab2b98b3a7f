package mcpserver

import (
	"bytes"
	"fmt"
	"maps"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// batches has the batch of each unanswered call that came in one. Only revision
// 2025-03-26 requires them, but a client that sends one on another is answered too.
type batches map[jsonrpc.ID]*batch

type batch struct {
	calls   int
	answers [][]byte
}

// add starts a batch, unless one of its ids is in use.
func (all batches) add(messages []jsonrpc.Message) bool {
	b, calls := &batch{}, batches{}
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if all[request.ID] != nil || calls[request.ID] != nil {
				return false
			}
			calls[request.ID] = b
		}
	}
	b.calls = len(calls)
	maps.Copy(all, calls)
	return true
}

// answer returns what to send for a call's answer: itself, all of its batch's, or nothing while that waits for more.
func (all batches) answer(id jsonrpc.ID, answer []byte) []byte {
	b := all[id]
	if b == nil {
		return answer
	}
	delete(all, id)
	if b.answers = append(b.answers, answer); len(b.answers) < b.calls {
		return nil
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(b.answers, []byte(",")))
}
