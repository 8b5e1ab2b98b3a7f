package mcpserver

import (
	"bytes"
	"fmt"
	"maps"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
)

// batches has the batch of each unanswered call that came in one. Only revision
// 2025-03-26 requires them, but a client that sends one on another is answered too.
type batches struct {
	mu sync.Mutex
	of map[jsonrpc.ID]*batch
}

type batch struct {
	calls   int
	answers [][]byte
}

// add starts a batch, unless one of its ids is in use.
func (all *batches) add(messages []jsonrpc.Message) bool {
	all.mu.Lock()
	defer all.mu.Unlock()
	b, calls := &batch{}, map[jsonrpc.ID]*batch{}
	for _, message := range messages {
		if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
			if all.of[request.ID] != nil || calls[request.ID] != nil {
				return false
			}
			calls[request.ID] = b
		}
	}
	b.calls = len(calls)
	maps.Copy(all.of, calls)
	return true
}

// answer returns what to send for a call's answer: itself, all of its batch's, or nothing while that waits for more.
func (all *batches) answer(id jsonrpc.ID, answer []byte) []byte {
	all.mu.Lock()
	defer all.mu.Unlock()
	b := all.of[id]
	if b == nil {
		return answer
	}
	delete(all.of, id)
	if b.answers = append(b.answers, answer); len(b.answers) < b.calls {
		return nil
	}
	return fmt.Appendf(nil, "[%s]", bytes.Join(b.answers, []byte(",")))
}
