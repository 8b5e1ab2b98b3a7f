package state

import (
	"fmt"
	"strings"
)

// Actor is who makes a call, as far as gaffer can tell. Doors fill it in from
// what they observe, never from a tool's arguments.
type Actor struct {
	// Door is how the call arrived: stdio, http, call, terminal or hook.
	Door string
	// Person is set when a human answered gaffer directly.
	Person bool
	// Window is the process of the client that the call came from, if known.
	Window string

	// Worker is set for gaffer's own workers.
	Worker bool
	// Run is set for an agent that gaffer launched, with its Role and its project as Lock.
	Run int64
	// Restricted is set when that agent calls for itself, rather than a worker recording its answer.
	Restricted bool

	// The rest is otherwise known only where Claude Code's hooks saw the call.

	// Conversation identifies the conversation, across /clear.
	Conversation string
	// Subagent and Role are empty in the main conversation.
	Subagent, Role string
	// Lock is the client/project that the conversation is locked to.
	Lock string
}

// Gaffer is the actor of changes that nobody asked for, such as a lease running out.
var Gaffer = Actor{Door: "gaffer"}

// Agent identifies one agent's context, or is empty if that is not known.
func (a Actor) Agent() string {
	if a.Conversation == "" {
		return ""
	}
	return a.Conversation + "/" + a.Subagent
}

// String describes the actor for the audit trail.
func (a Actor) String() string {
	switch {
	case a.Person:
		return "person (" + a.Door + ")"
	case a.Run != 0:
		return fmt.Sprintf("%s (run %d)", a.Role, a.Run)
	case a.Subagent != "":
		return fmt.Sprintf("%s subagent %.8s (%s)", a.Role, a.Subagent, a.Door)
	case a.Conversation != "":
		return fmt.Sprintf("conversation %.8s (%s)", a.Conversation, a.Door)
	case a == Gaffer || a.Worker:
		return a.Door
	}
	return "agent (" + a.Door + ")"
}

// MayUse refuses a client other than the one that the conversation is locked to.
func (a Actor) MayUse(client string) error {
	if locked, _, _ := strings.Cut(a.Lock, "/"); locked != "" && locked != client {
		return fmt.Errorf("that belongs to another client, and this conversation is locked to %s; "+
			"the person can move the lock by typing /gaffer:use-client", a.Lock)
	}
	return nil
}

// MaySee is [Actor.MayUse] for one project. A run sees only its own, even of its client's.
func (a Actor) MaySee(p Project) error {
	if a.Run != 0 && a.Lock != p.String() {
		return fmt.Errorf("that belongs to another project, and this run is for %s alone", a.Lock)
	}
	return a.MayUse(p.Client)
}
