package session

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// Caller is an agent as Claude Code describes it to a hook.
type Caller struct {
	Session string `json:"session"`
	Window  string `json:"window,omitempty"`
	// Subagent and Role are empty in the main conversation.
	Subagent string `json:"subagent,omitempty"`
	Role     string `json:"role,omitempty"`
}

// FromEnvironment returns what Claude Code tells the commands that it starts.
// That does not include which of a conversation's agents started them.
func FromEnvironment() Caller {
	caller := Caller{Session: os.Getenv("CLAUDE_CODE_SESSION_ID")}
	if pid, err := strconv.Atoi(os.Getenv("CLAUDE_PID")); err == nil {
		caller.Window = proc.Identify(pid)
	}
	return caller
}

// Actor adds to what a door knows of a caller.
func (c Conversation) Actor(door state.Actor, caller Caller) state.Actor {
	door.Conversation, door.Lock, door.Subagent, door.Role = c.ID, c.Lock, caller.Subagent, caller.Role
	door.Window = cmp.Or(door.Window, caller.Window)
	return door
}

// Announce tells the server, ahead of a tool call, who is making it.
func (s Store) Announce(toolUse string, caller Caller) error { return s.write(calls, toolUse, caller) }

// IdentifyCall is [Store.Identify] for the caller that was announced under an
// id. A call that the hook missed is still under its window's lock.
func (s Store) IdentifyCall(ctx context.Context, door state.Actor, toolUse string) (context.Context, state.Actor, error) {
	if toolUse == "" {
		return ctx, door, nil
	}
	var caller Caller
	announced, err := s.read(calls, toolUse, &caller)
	if err == nil && !announced {
		caller.Session, err = s.openIn(door.Window)
	}
	if err != nil {
		return ctx, door, fmt.Errorf("gaffer cannot tell who makes this call: %w; make it again", err)
	}
	return s.Identify(ctx, door, caller)
}

// Identify returns the actor of a call, and a context that holds its conversation for [From].
func (s Store) Identify(ctx context.Context, door state.Actor, caller Caller) (context.Context, state.Actor, error) {
	if caller.Session == "" {
		return ctx, door, nil
	}
	c, err := s.Load(caller.Session)
	return context.WithValue(ctx, conversationKey{}, c), c.Actor(door, caller), err
}

type conversationKey struct{}

// From returns the conversation in which a call is made. Its Session is empty if that is not known.
func From(ctx context.Context) Conversation {
	c, _ := ctx.Value(conversationKey{}).(Conversation)
	return c
}
