// Package session keeps what gaffer knows of each Claude Code conversation: its
// lock, its modes, and which of its agents makes a call.
//
// It uses small files rather than the database, so that a lock is known to be
// held even when the database cannot be read.
package session

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"

	"github.com/gaffer-mcp/gaffer/state"
)

// Mode says how much a conversation asks before it acts.
type Mode string

// The modes. The zero value counts as Default.
const (
	Default     Mode = "default"
	AcceptEdits Mode = "acceptEdits"
	Plan        Mode = "plan"
	Bypass      Mode = "bypass"
)

// Conversation is the state of one of Claude Code's sessions.
type Conversation struct {
	// Session is Claude Code's id for it, which /clear replaces.
	Session string `json:"-"`
	// ID is the id of its first session, and never changes.
	ID string `json:"id"`
	// Lock is the client/project that it is locked to.
	Lock string `json:"lock,omitempty"`
	PM   bool   `json:"pm,omitempty"`
	Mode Mode   `json:"mode,omitempty"`
	// Forked marks a copy of a conversation whose lock is yet to be found.
	Forked bool `json:"forked,omitempty"`
	// Renewed is when its hooks last saw to the window's leases.
	Renewed state.Time `json:"renewed,omitempty"`
	// Glanced is when they last noted which claim it works on.
	Glanced state.Time `json:"glanced,omitempty"`
	// Reminded lists the claims whose uncommitted work it has been told of.
	Reminded []int64 `json:"reminded,omitempty"`
	// Working is the claim that its hooks last saw it hold, which may have ended since.
	Working Checkout `json:"working,omitzero"`
}

// Checkout is what it takes to ask git about a claim.
type Checkout struct {
	Claim   int64    `json:"claim"`
	Dir     string   `json:"dir"`
	GitDir  string   `json:"git_dir"`
	LeftOut []string `json:"left_out"`
}

// MayClear refuses an agent that would lift a lock.
func (c Conversation) MayClear() error {
	if c.Lock == "" {
		return nil
	}
	return fmt.Errorf("this conversation is locked to %s, and only the person clears that; ask them to type /gaffer:use-client clear", c.Lock)
}

// ErrDamaged means that a conversation's record exists and cannot be read, so
// that it may well hold a lock.
var ErrDamaged = errors.New("gaffer's record of this conversation cannot be read")

// Load returns a session's state, which is blank for one that has none stored.
func (s Store) Load(id string) (Conversation, error) {
	c := Conversation{Session: id, ID: id}
	if _, err := s.read(conversations, id, &c); err != nil {
		return Conversation{Session: id, ID: id}, fmt.Errorf("%w (%w); the person can reset it by typing /gaffer:use-client with a project, or with clear", ErrDamaged, err)
	}
	return c, nil
}

// Update changes a session's state, unless change fails.
func (s Store) Update(id string, change func(*Conversation) error) (c Conversation, err error) {
	err = s.exclusively(func() error {
		if c, err = s.Load(id); err != nil {
			return err
		}
		before := c
		if err := change(&c); err != nil || reflect.DeepEqual(before, c) {
			return err
		}
		return s.write(conversations, id, c)
	})
	return c, err
}

// Reset replaces a session's state with a blank one.
func (s Store) Reset(id string) error {
	return s.exclusively(func() error { return s.write(conversations, id, Conversation{ID: id}) })
}

// Enter notes that a session is the one now open in its window.
func (s Store) Enter(caller Caller) error {
	if open, _ := s.openIn(caller.Window); caller.Window == "" || open == caller.Session { // a damaged note is replaced
		return nil
	}
	return s.write(windows, caller.Window, caller.Session)
}

// Inherit gives a new session the state of the one that it replaces in its
// window. Nothing else links the two after /clear. A fork in a new window is only marked as one.
func (s Store) Inherit(caller Caller, forked bool) error {
	earlier, err := s.openIn(caller.Window)
	if earlier == "" && forked && err == nil {
		return s.write(conversations, caller.Session, Conversation{ID: caller.Session, Forked: true})
	}
	if earlier == "" || earlier == caller.Session {
		return err
	}
	// Sharing the file carries even a damaged record over. A change to either session replaces only its own name.
	switch err := os.Link(s.path(conversations, earlier), s.path(conversations, caller.Session)); {
	case errors.Is(err, fs.ErrNotExist):
		return s.write(conversations, caller.Session, Conversation{ID: earlier})
	case errors.Is(err, fs.ErrExist):
		return nil
	default:
		return err
	}
}

func (s Store) openIn(window string) (id string, err error) {
	_, err = s.read(windows, window, &id)
	return id, err
}
