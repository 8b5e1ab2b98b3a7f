package slack

import (
	"crypto/rand"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// Connections returns the number of open Socket Mode connections.
func (s *Server) Connections() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.sockets)
}

// Recycle tells each connection to go, as Slack does every few hours, and sends it nothing more.
func (s *Server) Recycle() {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, open := range s.sockets {
		_ = open.WriteJSON(object{"type": "disconnect", "reason": "refresh_requested"}) // one that is broken has gone already
	}
	s.sockets = nil
}

type socket struct {
	*websocket.Conn
	acknowledged chan string
}

func (s *Server) openConnection(url.Values) object {
	ticket := rand.Text()
	s.tickets[ticket] = true
	return object{"url": "ws" + strings.TrimSuffix(strings.TrimPrefix(s.URL, "http"), "api/") + "link?ticket=" + ticket}
}

func (s *Server) serveSocket(w http.ResponseWriter, r *http.Request) {
	open := s.accept(w, r)
	if open == nil {
		return
	}
	defer open.Close()
	go func() {
		for open.WriteControl(websocket.PingMessage, nil, time.Now().Add(promptly)) == nil {
			time.Sleep(5 * time.Second)
		}
	}()
	var reply struct {
		ID string `json:"envelope_id"`
	}
	for open.ReadJSON(&reply) == nil {
		open.acknowledged <- reply.ID
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.sockets = slices.DeleteFunc(s.sockets, func(other *socket) bool { return other == open })
}

// accept takes a ticket once, for one of an app's ten connections.
func (s *Server) accept(w http.ResponseWriter, r *http.Request) *socket {
	s.mu.Lock()
	defer s.mu.Unlock()
	ticket := r.FormValue("ticket")
	if !s.tickets[ticket] || len(s.sockets) == 10 {
		http.Error(w, "no such ticket, or too many connections", http.StatusForbidden)
		return nil
	}
	delete(s.tickets, ticket)
	conn, err := (&websocket.Upgrader{CheckOrigin: func(*http.Request) bool { return true }}).Upgrade(w, r, nil)
	if err != nil {
		return nil
	}
	open := &socket{conn, make(chan string, 1)}
	s.sockets = append(s.sockets, open)
	_ = open.WriteJSON(object{"type": "hello", "num_connections": len(s.sockets)}) // the first read tells of a broken one
	return open
}
