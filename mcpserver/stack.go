package mcpserver

import (
	"context"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// withDeepStack grows a request's stack once, while it has few frames to move. The SDK starts a
// goroutine for each request, and doubling that one's stack on the way down takes a tenth of a quick call.
func withDeepStack(next mcp.MethodHandler) mcp.MethodHandler {
	return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
		growStack(false)
		return next(ctx, method, request)
	}
}

// growStack makes the runtime find room for a large frame. Unasked, it touches none of it.
//
//go:noinline
func growStack(touch bool) (frame []byte) {
	if touch {
		var room [20 << 10]byte
		return append(frame, room[:]...)
	}
	return nil
}
