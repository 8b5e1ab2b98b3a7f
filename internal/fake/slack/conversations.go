package slack

import (
	"cmp"
	"net/url"
	"slices"
	"strings"
)

// scope returns the name that a permission has for this kind of channel.
func (c *Channel) scope(permission string) string {
	if c.private {
		return "groups:" + permission
	}
	return "channels:" + permission
}

// joined finds a channel that the bot is in, by its id or, if byName, by a public one's name.
func (s *Server) joined(typed string, byName bool) (*Channel, object) {
	i := slices.IndexFunc(s.channels, func(c *Channel) bool {
		return c.ID == typed || byName && !c.private && c.Name == strings.TrimPrefix(typed, "#")
	})
	switch {
	case i < 0, s.channels[i].private && !s.channels[i].member:
		return nil, refuse("channel_not_found")
	case !s.channels[i].member:
		return nil, refuse("not_in_channel")
	}
	return s.channels[i], nil
}

func (s *Server) conversations(form url.Values) object {
	var list []object
	for kind := range strings.SplitSeq(cmp.Or(form.Get("types"), "public_channel"), ",") {
		scope := map[string]string{"public_channel": "channels:read", "private_channel": "groups:read"}[kind]
		if scope == "" {
			return refuse("invalid_types")
		} else if refusal := s.lacks(scope); refusal != nil {
			return refusal
		}
		for _, c := range s.channels {
			if c.member && c.scope("read") == scope {
				list = append(list, object{"id": c.ID, "name": c.Name, "is_private": c.private})
			}
		}
	}
	return page(form, "channels", list)
}

func (s *Server) history(form url.Values) object {
	return s.read(form, func(c *Channel) (list []object) {
		for _, m := range slices.Backward(c.messages) {
			if m.OnlyFor == "" && (m.Thread == "" || m.Broadcast) && m.TS > form.Get("oldest") {
				list = append(list, m.wire())
			}
		}
		return list
	})
}

func (s *Server) replies(form url.Values) object {
	if c, refusal := s.joined(form.Get("channel"), false); refusal == nil && c.find(form.Get("ts")) < 0 {
		return refuse("thread_not_found")
	}
	return s.read(form, func(c *Channel) (list []object) {
		for _, m := range c.messages {
			if m.TS == form.Get("ts") || m.OnlyFor == "" && m.Thread == form.Get("ts") && m.TS > form.Get("oldest") {
				list = append(list, m.wire())
			}
		}
		return list
	})
}

func (s *Server) read(form url.Values, list func(*Channel) []object) object {
	c, refusal := s.joined(form.Get("channel"), false)
	if refusal == nil {
		refusal = s.lacks(c.scope("history"))
	}
	if refusal != nil {
		return refusal
	}
	return page(form, "messages", list(c))
}
