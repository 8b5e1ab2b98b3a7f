package slack

import (
	"cmp"
	"crypto/rand"
	"fmt"
	"slices"
	"strings"

	"golang.org/x/time/rate"
)

// Channel is a channel of the workspace.
type Channel struct {
	ID, Name string

	server          *Server
	private, member bool
	messages        []Message
	allowance       *rate.Limiter
}

// Channel makes a public channel, and invites the bot.
func (s *Server) Channel(name string) *Channel { return s.addChannel(name, false) }

// PrivateChannel makes a private channel, and invites the bot.
func (s *Server) PrivateChannel(name string) *Channel { return s.addChannel(name, true) }

func (s *Server) addChannel(name string, private bool) *Channel {
	const burst = 30 // on top of a message a second; Slack does not publish its own figure
	s.mu.Lock()
	defer s.mu.Unlock()
	c := &Channel{ID: "C0" + rand.Text()[:9], Name: name, server: s, private: private, member: true, allowance: rate.NewLimiter(1, burst)}
	s.channels = append(s.channels, c)
	return c
}

// SetMember invites the bot, or removes it.
func (c *Channel) SetMember(member bool) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.member = member
}

// Messages returns all that was posted, replies and ephemeral messages included, oldest first.
func (c *Channel) Messages() []Message {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	return slices.Clone(c.messages)
}

// Holding returns the messages that hold the text, oldest first.
func (c *Channel) Holding(text string) []Message {
	return slices.DeleteFunc(c.Messages(), func(m Message) bool { return !strings.Contains(m.Text, text) })
}

// Await waits for a message that holds the text, and returns the newest.
func (c *Channel) Await(text string) Message {
	c.server.t.Helper()
	var found []Message
	c.server.await(func() string { return fmt.Sprintf("%q in %s", text, c) }, func() bool {
		found = c.Holding(text)
		return len(found) > 0
	})
	return found[len(found)-1]
}

// Thread returns the first line of each reply to the message that holds the
// text. The test fails unless exactly one message outside the threads does.
func (c *Channel) Thread(text string) (lines []string) {
	c.server.t.Helper()
	roots := slices.DeleteFunc(c.Holding(text), func(m Message) bool { return m.Thread != "" || m.OnlyFor != "" })
	if len(roots) != 1 {
		c.server.t.Fatalf("%d threads are about %q in %s", len(roots), text, c)
	}
	for _, m := range c.Messages() {
		if m.Thread == roots[0].TS && m.OnlyFor == "" {
			line, _, _ := strings.Cut(m.Text, "\n")
			lines = append(lines, line)
		}
	}
	return lines
}

// Delete removes a message, as an administrator can.
func (c *Channel) Delete(message Message) {
	c.server.mu.Lock()
	defer c.server.mu.Unlock()
	c.messages = slices.DeleteFunc(c.messages, func(m Message) bool { return m.TS == message.TS })
}

// String returns all that the channel has heard.
func (c *Channel) String() string {
	var text strings.Builder
	fmt.Fprintf(&text, "#%s:", c.Name)
	for _, m := range c.Messages() {
		fmt.Fprintf(&text, "\n[%s] %s", cmp.Or(m.Thread, m.TS), m.Text)
	}
	return text.String()
}

// find returns a message's place, or -1. An ephemeral message cannot be found again.
func (c *Channel) find(ts string) int {
	return slices.IndexFunc(c.messages, func(m Message) bool { return m.TS == ts && m.OnlyFor == "" })
}
