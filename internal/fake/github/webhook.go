package github

import (
	"bytes"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
)

// Hook has each later change sent to a URL, such as that of gaffer serve with /webhook/github.
func (h *Hub) Hook(url, secret string) {
	h.mu.Lock()
	defer h.mu.Unlock()
	h.hook.url, h.hook.secret = url, secret
}

// Sign returns the X-Hub-Signature-256 of a body.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return fmt.Sprintf("sha256=%x", mac.Sum(nil))
}

// notify tries once, as GitHub does.
func (h *Hub) notify(event string, r *Repo) {
	h.mu.Lock()
	hook := h.hook
	h.mu.Unlock()
	if hook.url == "" {
		return
	}
	body, _ := json.Marshal(object{"repository": r.json(), "sender": object{"login": Reviewer}}) // plain maps
	request, err := http.NewRequest(http.MethodPost, hook.url, bytes.NewReader(body))
	if err != nil {
		h.t.Fatalf("%v", err)
	}
	request.Host = "tunnel.example.com"
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("X-GitHub-Event", event)
	request.Header.Set("X-GitHub-Delivery", rand.Text())
	request.Header.Set("X-Hub-Signature-256", Sign(hook.secret, body))
	if response, err := http.DefaultClient.Do(request); err == nil {
		response.Body.Close()
	}
}
