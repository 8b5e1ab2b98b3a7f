package linear

import (
	"bytes"
	"context"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"maps"
	"net/http"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"
)

type hooks struct {
	url   string
	queue []object
}

// SendTo sends the webhooks of later changes to /webhook on a server. Each is
// repeated until it is taken, so those that a stopped server missed go to the next.
func (l *Linear) SendTo(server string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.hooks.url = server + "/webhook"
}

// Flush waits until every webhook has been taken.
func (l *Linear) Flush() {
	l.t.Helper()
	l.Until("every webhook is taken", func() bool { _, event := l.nextHook(); return event == nil })
}

// Sign returns the signature of a webhook's body.
func Sign(secret string, body []byte) string {
	mac := hmac.New(sha256.New, []byte(secret))
	mac.Write(body)
	return hex.EncodeToString(mac.Sum(nil))
}

func (l *Linear) nextHook() (url string, event object) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.hooks.queue) == 0 {
		return "", nil
	}
	return l.hooks.url, maps.Clone(l.hooks.queue[0])
}

func (l *Linear) deliver(ctx context.Context) {
	for ctx.Err() == nil {
		if url, event := l.nextHook(); event == nil || !post(ctx, url, event) {
			time.Sleep(10 * time.Millisecond)
			continue
		}
		l.mu.Lock()
		l.hooks.queue = l.hooks.queue[1:]
		l.mu.Unlock()
	}
}

func post(ctx context.Context, url string, event object) (taken bool) {
	ctx, cancel := context.WithTimeout(ctx, 5*time.Second)
	defer cancel()
	event["webhookTimestamp"] = time.Now().UnixMilli()
	body, _ := json.Marshal(event) // it holds only text, numbers, lists and maps
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return false
	}
	request.Header = http.Header{
		"Content-Type": {"application/json; charset=utf-8"}, "User-Agent": {"Linear-Webhook"},
		"Linear-Delivery": {uuid.NewString()}, "Linear-Event": {text(event["type"])}, "Linear-Signature": {Sign(Secret, body)},
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	return response.StatusCode == http.StatusOK
}

func (l *Linear) raise(kind, action string, event object) {
	if l.hooks.url != "" {
		maps.Copy(event, object{"type": kind, "action": action, "createdAt": stamp(l.clock), "organizationId": "workspace", "webhookId": "subscription"})
		l.hooks.queue = append(l.hooks.queue, event)
	}
}

func actorPayload(id string) object { return object{"id": id, "name": nameOf(id), "type": "user"} }

func (l *Linear) issuePayload(i *Issue) object {
	data := l.issueObject(i)
	for _, name := range []string{"team", "state", "assignee", "delegate", "project"} {
		child, _ := data[name].(object)
		data[name+"Id"] = child["id"]
	}
	delete(data, "inverseRelations")
	data["labels"] = labelObjects(i)
	return data
}

func (l *Linear) raiseIssue(actor string, issue *Issue, before object) {
	action, data := "create", l.issuePayload(issue)
	event := object{"actor": actorPayload(actor), "data": data}
	if before != nil {
		maps.DeleteFunc(before, func(name string, old any) bool { return reflect.DeepEqual(old, data[name]) })
		action, event["updatedFrom"] = "update", before
	}
	if issue.Trashed {
		action = "remove"
	}
	l.raise("Issue", action, event)
}

func (l *Linear) raiseComment(action string, issue *Issue, c Comment) {
	data := object{
		"id": c.ID, "body": c.Body, "createdAt": stamp(c.created), "updatedAt": stamp(l.clock),
		"issueId": issue.ID, "userId": c.User, "user": object{"id": c.User, "name": nameOf(c.User)},
	}
	if isApp(c.User) {
		data["botActor"] = `{"type":"oauthClient"}`
	}
	l.raise("Comment", action, object{"actor": actorPayload(c.User), "data": data})
}

func (l *Linear) raiseSession(action, id string, about, activity object) {
	issue := l.issueObject(l.sessions[id].issue)
	maps.DeleteFunc(issue, func(name string, _ any) bool {
		return !slices.Contains([]string{"id", "identifier", "title", "description", "url", "team"}, name)
	})
	maps.Copy(about, object{"id": id, "appUserId": App, "status": "pending", "issueId": issue["id"], "issue": issue})
	l.raise("AgentSessionEvent", action, object{"appUserId": App, "oauthClientId": AppID, "agentSession": about, "agentActivity": activity})
}
