package slack

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gorilla/websocket"
)

// promptly is how long Slack waits for a press to be acknowledged.
const promptly = 3 * time.Second

// Press is a user's press of a button, which has yet to be delivered.
type Press struct {
	server  *Server
	payload object
}

// Press has a user press the button with this label, on the message as it was when the test got it.
func (m Message) Press(label, user string) Press {
	s := m.channel.server
	s.t.Helper()
	if m.actions[label] == nil {
		s.t.Fatalf("there is no button %q on: %s", label, m.Text)
	}
	return Press{s, object{
		"type": "block_actions", "api_app_id": "A0GAFFER", "trigger_id": rand.Text(),
		"team": object{"id": "T0STUDIO"}, "user": object{"id": user, "team_id": "T0STUDIO"},
		"channel":   object{"id": m.channel.ID, "name": m.channel.Name},
		"container": object{"type": "message", "channel_id": m.channel.ID, "message_ts": m.TS},
		"message":   m.wire(), "actions": []object{m.actions[label]},
	}}
}

// ByRequest delivers the press to a request URL, and returns the HTTP status.
func (p Press) ByRequest(address string) int {
	p.server.t.Helper()
	return p.SignedWith(p.server.SigningSecret, time.Now(), address)
}

// SignedWith is [Press.ByRequest] with any secret and time.
func (p Press) SignedWith(secret string, at time.Time, address string) int {
	t := p.server.t
	t.Helper()
	payload, err := json.Marshal(p.payload)
	if err != nil {
		t.Fatalf("%v", err)
	}
	body, stamp := url.Values{"payload": {string(payload)}}.Encode(), strconv.FormatInt(at.Unix(), 10)
	request, err := http.NewRequest(http.MethodPost, address, strings.NewReader(body))
	if err != nil {
		t.Fatalf("%v", err)
	}
	mac := hmac.New(sha256.New, []byte(secret))
	fmt.Fprintf(mac, "v0:%s:%s", stamp, body)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	request.Header.Set("X-Slack-Request-Timestamp", stamp)
	request.Header.Set("X-Slack-Signature", fmt.Sprintf("v0=%x", mac.Sum(nil)))
	response, err := (&http.Client{Timeout: promptly}).Do(request)
	if err != nil {
		t.Fatalf("the press was not answered: %v", err)
	}
	defer response.Body.Close()
	return response.StatusCode
}

// BySocket waits for a Socket Mode connection, and delivers the press on the
// newest. The test fails unless it is acknowledged in time.
func (p Press) BySocket() {
	p.server.t.Helper()
	if !p.PaddedTo(0) {
		p.server.t.Fatalf("the press was not acknowledged")
	}
}

// PaddedTo is [Press.BySocket] in a message of at least size bytes, and reports whether it was acknowledged.
func (p Press) PaddedTo(size int) bool {
	s := p.server
	s.t.Helper()
	var open []*socket
	s.await(func() string { return "a Socket Mode connection" }, func() bool {
		s.mu.Lock()
		defer s.mu.Unlock()
		open = slices.Clone(s.sockets)
		return len(open) > 0
	})
	newest, id := open[len(open)-1], rand.Text()
	text, err := json.Marshal(object{"type": "interactive", "envelope_id": id, "payload": p.payload})
	if err != nil {
		s.t.Fatalf("%v", err)
	}
	padding := strings.Repeat(" ", max(0, size-len(text)))
	_ = newest.WriteMessage(websocket.TextMessage, append([]byte(padding), text...)) // what does not arrive is not acknowledged
	select {
	case acknowledged := <-newest.acknowledged:
		return acknowledged == id
	case <-time.After(promptly):
		return false
	}
}
