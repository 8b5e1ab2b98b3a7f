// Package hook answers Claude Code's hook events. It holds a conversation to
// its client, keeps agents from the steps that are a person's, tells the server
// who makes each call, and gives the model its bearings.
//
// The guards stop shortcuts and mistakes. They read what a tool call says it
// will do, so they are no defence against a program that hides it.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// patience is less than Claude Code's time-out, after which it would run the tool unchecked.
const patience = 8 * time.Second

// hook is the handling of one event.
type hook struct {
	event
	home         config.Home
	realHome     string
	sessions     session.Store
	caller       session.Caller
	conversation session.Conversation
	opened       *studio.Studio
	mapped       *territory
	// edited lists the files that the tool call is seen to write.
	edited []string
	// places lists the paths that it works on, the most telling first.
	places []string
}

// Answer reads one event and writes the reply, if there is one. When it cannot
// decide on a tool call it denies it if there may be a lock, and is otherwise silent.
func Answer(ctx context.Context, home config.Home, in io.Reader, out io.Writer) error {
	h := hook{home: home, realHome: disk.Real(string(home)), sessions: session.In(home), caller: session.FromEnvironment()}
	decoder := json.NewDecoder(in)
	decoder.UseNumber()
	err := decoder.Decode(&h.event)
	h.caller.Session = cmp.Or(h.Session, h.caller.Session)
	if h.Agent != "" {
		h.caller.Subagent, h.caller.Role = h.Agent, strings.TrimPrefix(h.AgentType, "gaffer:")
	}
	var answer reply
	if err != nil {
		h.Name, err = cmp.Or(h.Name, preToolUse), fmt.Errorf("the hook's input cannot be read: %w", err)
	} else {
		answer, err = h.inTime(ctx)
	}
	if err != nil {
		answer = h.failed(err)
	}
	if answer == (reply{}) {
		return nil
	}
	return json.NewEncoder(out).Encode(answer)
}

// inTime turns a fault or a long wait into an error, since Claude Code takes either for consent.
func (h hook) inTime(ctx context.Context) (reply, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, patience, fmt.Errorf("it took more than %s", patience))
	defer cancel()
	var answer reply
	done := aside(func() (err error) {
		answer, err = h.answer(context.WithoutCancel(ctx))
		return err
	})
	select {
	case err := <-done:
		return answer, err
	case <-ctx.Done():
		return reply{}, context.Cause(ctx)
	}
}

// aside runs do on a goroutine of its own, and sends its error. A fault in it is an error too.
func aside(do func() error) <-chan error {
	done := make(chan error, 1)
	go func() {
		defer func() {
			if fault := recover(); fault != nil {
				done <- fmt.Errorf("a fault in gaffer itself: %v", fault)
			}
		}()
		done <- do()
	}()
	return done
}

func (h *hook) answer(ctx context.Context) (answer reply, err error) {
	defer h.close()
	order, ordered := parseOrder(h.Prompt)
	ordered = ordered && h.Name == promptSubmit && h.Agent == ""
	if _, err := os.Stat(string(h.home)); errors.Is(err, fs.ErrNotExist) && !ordered || h.caller.Session == "" {
		if h.Name == preToolUse {
			return reply{}, h.guard(ctx)
		}
		return reply{}, nil
	}
	if h.Name == sessionStart && (h.Source == "clear" || h.Source == "fork") {
		if err := h.sessions.Inherit(h.caller, h.Source == "fork"); err != nil {
			return reply{}, err
		}
	}
	if ordered {
		if err := h.obey(ctx, order); err != nil {
			return block("gaffer changed nothing: " + err.Error()), nil
		}
	}
	_ = h.sessions.Enter(h.caller) // the next event tries again, and this one must still be guarded
	if h.conversation, err = h.sessions.Load(h.caller.Session); err != nil {
		return reply{}, err
	}
	if h.conversation.Forked {
		if err := h.followFork(ctx); err != nil {
			return reply{}, err
		}
	}
	defer h.renew(ctx)
	switch h.Name {
	case sessionStart:
		h.sessions.Sweep()
		return h.bearings(ctx)
	case promptSubmit:
		return h.bearings(ctx)
	case preToolUse:
		return h.beforeTool(ctx)
	case stop:
		return h.remind(ctx)
	}
	return reply{}, nil
}

// failed is the reply when a guard refused or something went wrong.
func (h *hook) failed(err error) reply {
	if errors.As(err, new(denial)) {
		return permit("deny", err.Error())
	}
	c, damaged := h.sessions.Load(h.caller.Session)
	if c.Lock == "" && !c.Forked && c.Mode != session.Plan && damaged == nil {
		return reply{}
	}
	switch h.Name {
	case preToolUse:
		return permit("deny", fmt.Sprintf("this call could not be checked, so it is denied: %v. If that lasts, ask the person to run gaffer doctor", err))
	case sessionStart, promptSubmit:
		return h.tell(fmt.Sprintf("gaffer cannot read its state: %v. Tell the person, who can run gaffer doctor.\n%s", err, describe(c)))
	}
	return reply{}
}

func (h *hook) who() state.Actor { return h.conversation.Actor(state.Actor{Door: "hook"}, h.caller) }

// studio opens the database on first use. A hook never creates one.
func (h *hook) studio(ctx context.Context) (_ *studio.Studio, err error) {
	if h.opened == nil {
		if _, err = os.Stat(h.home.Database()); err == nil {
			h.opened, err = studio.Open(ctx, h.home)
		}
	}
	return h.opened, err
}

func (h *hook) close() {
	if h.opened != nil {
		_ = h.opened.Close() // what was written is on disk already
		h.opened = nil
	}
}

func (h *hook) update(change func(*session.Conversation)) error {
	_, err := h.sessions.Update(h.caller.Session, func(c *session.Conversation) error {
		change(c)
		return nil
	})
	return err
}
