package slack

import (
	"cmp"
	"fmt"
	"net/url"
	"time"
)

// compose reads a message that is bound for a channel.
func (s *Server) compose(form url.Values, byName bool) (c *Channel, m Message, refusal object) {
	if refusal = s.lacks("chat:write"); refusal != nil {
		return nil, m, refusal
	}
	if c, refusal = s.joined(form.Get("channel"), byName); refusal != nil {
		return nil, m, refusal
	}
	m, problem := parseMessage(form)
	if problem != "" {
		return nil, m, refuse(problem)
	}
	m.channel = c
	return c, m, nil
}

// add gives a message its ts, which is unique, and its place.
func (s *Server) add(m Message, thread string) Message {
	s.lastTS = max(s.lastTS+1, time.Now().UnixMicro())
	m.TS = fmt.Sprintf("%d.%06d", s.lastTS/1e6, s.lastTS%1e6)
	m.Thread = thread
	m.channel.messages = append(m.channel.messages, m)
	return m
}

func (s *Server) postMessage(form url.Values) object {
	c, m, refusal := s.compose(form, true)
	if refusal != nil {
		return refusal
	}
	thread := form.Get("thread_ts")
	if thread != "" {
		root := c.find(thread)
		if root < 0 {
			return refuse("cannot_reply_to_message") // Slack's docs leave this case open
		}
		thread = cmp.Or(c.messages[root].Thread, thread)
	}
	if !c.allowance.Allow() {
		return refuse("ratelimited")
	}
	m.Broadcast = thread != "" && form.Get("reply_broadcast") == "true"
	m = s.add(m, thread)
	return object{"channel": c.ID, "ts": m.TS, "message": m.wire()}
}

func (s *Server) postEphemeral(form url.Values) object {
	_, m, refusal := s.compose(form, true)
	if refusal != nil {
		return refusal
	}
	if m.OnlyFor = form.Get("user"); m.OnlyFor != Approver && m.OnlyFor != Visitor {
		return refuse("user_not_in_channel")
	}
	return object{"message_ts": s.add(m, form.Get("thread_ts")).TS}
}

func (s *Server) update(form url.Values) object {
	c, m, refusal := s.compose(form, false)
	if refusal != nil {
		return refusal
	}
	i := c.find(form.Get("ts"))
	if i < 0 {
		return refuse("message_not_found")
	}
	m.TS, m.Thread, m.Broadcast = c.messages[i].TS, c.messages[i].Thread, c.messages[i].Broadcast
	c.messages[i] = m
	return object{"channel": c.ID, "ts": m.TS, "text": m.fallback}
}
