package connect

import (
	"errors"
	"maps"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
)

// set changes one of the scope's settings. An empty value leaves it as it is.
func (s *Session) set(name, value string) {
	if value != "" {
		s.change(s.scope, map[string]string{name: value})
	}
}

// change notes changes as [accounts.Save] takes them.
func (s *Session) change(scope accounts.Scope, values map[string]string) {
	if s.changes[scope] == nil {
		s.changes[scope] = map[string]string{}
	}
	maps.Copy(s.changes[scope], values)
	s.settings = s.settings.With(scope, values)
}

// token asks for the secret that the flow cannot do without, and reports whether
// it is new. Where the scope has one already, no answer keeps that.
func (s *Session) token(what, name string, has bool) (fresh bool, err error) {
	if has {
		what += " (Enter keeps the present one)"
	}
	typed, err := s.secret(what)
	if s.set(name, typed); err == nil && typed == "" && !has {
		err = errors.New("no token was given; type it at the prompt, or give it as the first line of standard input")
	}
	return typed != "", err
}

func (s *Session) optionalSecret(what, name string) error {
	typed, err := s.secret(what + " (Enter skips)")
	s.set(name, typed)
	return err
}

// destination sets a team or a channel, and returns its id if the person chose one of the options.
func (s *Session) destination(thing, name, typed string, options []option) (id string, err error) {
	if s.scope.Client != "" && s.settings.Own(accounts.Scope{}, name) != "" {
		options = append(options, option{id: accounts.Shared, name: accounts.Shared, note: "the one set for all clients"})
	}
	chosen, err := s.pick(thing, typed, options)
	s.set(name, chosen.id)
	return chosen.id, err
}
