package e2e

import (
	"bufio"
	"bytes"
	"database/sql"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	_ "github.com/mattn/go-sqlite3" // to see what a webhook has stored

	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// webhookOnly is all the set-up that incoming issues need.
var webhookOnly = []string{"LINEAR_WEBHOOK_SECRET=" + linear.Secret, "AUTOPILOT_BOT_USER_ID=" + linear.Bot}

// issueEvent is the nth issue as it stood at a minute past nine, assigned to the bot unless the fields say otherwise.
func issueEvent(n, minute int, fields args) args {
	at := time.Date(2026, 5, 4, 9, minute, 0, 0, time.UTC)
	data := args{
		"id": fmt.Sprint("issue-", n), "identifier": fmt.Sprint("ENG-", n), "title": fmt.Sprint("Issue ", n), "updatedAt": at,
		"assigneeId": linear.Bot, "teamId": "team", "team": args{"key": "ENG"}, "state": args{"id": "todo", "type": "unstarted"},
	}
	maps.Copy(data, fields)
	return args{"type": "Issue", "action": "update", "createdAt": at, "data": data}
}

func stamped(event args, at time.Time) []byte {
	event = maps.Clone(event)
	event["webhookTimestamp"] = at.UnixMilli()
	body, _ := json.Marshal(event)
	return body
}

func postLinearHook(t *testing.T, server, header, signature string, body io.Reader) int {
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodPost, server+"/webhook", body)
	request.Header.Set(header, signature)
	request.Host = "tunnel.example"
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Errorf("POST /webhook: %v", err)
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func sendLinearEvent(t *testing.T, server, secret string, event args) {
	body := stamped(event, time.Now())
	if status := postLinearHook(t, server, "Linear-Signature", linear.Sign(secret, body), bytes.NewReader(body)); status != http.StatusOK {
		t.Errorf("status %d for %s", status, body)
	}
}

func (s *linearShop) hear(events ...args) {
	s.t.Helper()
	for _, event := range events {
		sendLinearEvent(s.t, s.server.URL, linear.Secret, event)
	}
	s.caughtUp()
}

// linearRows counts rows in gaffer's database, since no door shows what is not there.
func linearRows(t *testing.T, w *rig.World, from string) (count int) {
	t.Helper()
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(w.GafferHome, "gaffer.db")+"?mode=ro")
	if err == nil {
		defer db.Close()
		err = db.QueryRow("SELECT count(*) FROM " + from).Scan(&count)
	}
	if err != nil {
		t.Fatal(err)
	}
	return count
}

func TestLinearWebhookRefusesBadInput(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	secretless := s.With("AUTOPILOT_BOT_USER_ID="+linear.Bot).Serve("--workers", "0")
	s.serve(webhookOnly...)
	event, now := issueEvent(1, 0, nil), time.Now()
	good := stamped(event, now)
	unstamped, _ := json.Marshal(event)
	for _, c := range []struct {
		name, signature string
		body            []byte
		want            int
	}{
		{"no signature", "", good, 401},
		{"another secret", linear.Sign("other", good), good, 401},
		{"a changed body", linear.Sign(linear.Secret, good), append(bytes.Clone(good), ' '), 401},
		{"an old time", "right", stamped(event, now.Add(-2*time.Minute)), 401},
		{"a future time", "right", stamped(event, now.Add(10*time.Minute)), 401},
		{"no time", "right", unstamped, 401},
		{"no JSON", "right", []byte("hello"), 400},
		{"an issue with no id", "right", stamped(args{"type": "Issue", "action": "create", "data": args{}}, now), 400},
		{"an unknown type", "right", stamped(args{"type": "Novelty", "action": "create", "data": []int{1}}, now), 200},
		{"an unknown action", "right", stamped(args{"type": "Issue", "action": "ponder", "data": event["data"]}, now), 200},
	} {
		if c.signature == "right" {
			c.signature = linear.Sign(linear.Secret, c.body)
		}
		s.wantSame(c.name, postLinearHook(t, s.server.URL, "Linear-Signature", c.signature, bytes.NewReader(c.body)), c.want)
	}
	for _, signature := range []string{"", linear.Sign("", good), linear.Sign(linear.Secret, good)} {
		s.wantSame("no secret set", postLinearHook(t, secretless.URL, "Linear-Signature", signature, bytes.NewReader(good)), 401)
	}

	// One that announces its size is refused unread, and one that does not is refused at the limit.
	for _, rest := range []string{"Content-Length: 900000000\r\n\r\n", "Transfer-Encoding: chunked\r\n\r\n600000\r\n" + strings.Repeat("x", 5<<20+1)} {
		conn, err := net.Dial("tcp", strings.TrimPrefix(s.server.URL, "http://"))
		s.wantSame("dialling", err, nil)
		fmt.Fprint(conn, "POST /webhook HTTP/1.1\r\nHost: tunnel.example\r\n"+rest)
		line, _ := bufio.NewReader(conn).ReadString('\n')
		conn.Close()
		s.wantText("the answer to an oversized body", line, "413")
	}
	s.wantSame("stored", linearRows(t, s.World, "linear_inbox"), 0)

	body := stamped(issueEvent(1, 0, args{"novelty": args{"a": []int{1}}, "description": nil, "project": nil}), time.Now())
	s.wantSame("the other header", postLinearHook(t, s.server.URL, "X-Linear-Signature", linear.Sign(linear.Secret, body), bytes.NewReader(body)), 200)
	s.awaitTask("ENG-1", "state", "pending")
}

func TestLinearWebhookAloneMakesAndMovesATask(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll).serve(webhookOnly...)
	get := func() rig.Result { return s.Call("get_task", args{"task": "ENG-1"}) }
	s.hear(issueEvent(1, 0, args{"assigneeId": linear.Person}), issueEvent(2, 0, args{"state": args{"type": "completed"}}))
	s.hear(issueEvent(3, 2, args{"assigneeId": nil}), issueEvent(3, 1, nil)) // taken back, and heard of out of order
	s.Call("list_tasks", nil).Want("total", "0")

	s.hear(issueEvent(1, 1, args{
		"assigneeId": linear.Person, "delegateId": linear.Bot, "priority": 1, "labels": []args{{"name": "Docs"}, {"name": "Bug"}},
		"description": "Rows go missing.\r\n\r\n**Acceptance criteria:**\r\n\r\n* [ ] All rows\r\n* A header\r\n",
	}))
	get().Want("description", "Rows go missing.").Want("acceptance", `["All rows","A header"]`).Want("priority", "critical").Want("tags", `["bug"]`)
	s.wantSame("unattended", linearRows(t, s.World, "tasks WHERE unattended"), 1)

	s.hear(issueEvent(1, 3, args{"title": "Renamed", "priority": 4}), issueEvent(1, 2, args{"title": "Overtaken"}))
	get().Want("title", "Renamed").Want("description", "").Want("priority", "low")

	held := s.claim(args{"task": "ENG-1"})
	s.hear(issueEvent(1, 4, args{"assigneeId": nil}))
	get().Want("state", "cancelled")
	s.Refused("commit", args{"claim": held.claim, "message": "Too late"}, "cancelled")
	for minute, step := range []struct {
		fields args
		want   string
	}{
		{nil, "pending"}, {args{"state": args{"type": "canceled"}}, "cancelled"}, {nil, "pending"}, {args{"trashed": true}, "cancelled"},
	} {
		s.hear(issueEvent(1, 5+minute, step.fields))
		get().Want("state", step.want)
	}

	s.hear(issueEvent(4, 0, args{"title": strings.Repeat("é", 900) + "\x00", "description": strings.Repeat("- [ ] much\n", 9000)}))
	s.Call("list_tasks", args{"state": "pending"}).Want("total", "1")
}

func TestLinearRedeliveriesOutliveACrashAsOneTask(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	doomed := s.With(webhookOnly...).Serve("--workers", "0")
	var events []args
	for n := range 40 {
		events = append(events, issueEvent(n, 0, nil))
		sendLinearEvent(t, doomed.URL, linear.Secret, events[n])
	}
	doomed.Kill()

	s.serve(webhookOnly...).caughtUp()
	s.Call("list_tasks", nil).Want("total", "40")
	s.Call("update_task", args{"task": "ENG-7", "action": "cancel"})
	s.hear(events...)
	s.Call("list_tasks", args{"state": "pending"}).Want("total", "39")
}

func TestLinearEditsRestartNoFinishedTask(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll).serve(webhookOnly...)
	s.hear(issueEvent(1, 0, nil))
	s.finish(s.claim(nil), "a.txt", "a\n")
	for minute := 1; minute <= 5; minute++ {
		s.hear(issueEvent(1, minute, args{"description": fmt.Sprint("Edit ", minute)}))
	}
	s.hear(issueEvent(1, 6, args{"description": "Edit 5", "state": args{"type": "completed"}}))
	s.Call("get_task", args{"task": "ENG-1"}).Want("description", "Edit 5").Want("state", "in_review")
	s.Call("list_tasks", nil).Want("total", "1")
}

func TestLinearIssuesCanWaitForAPerson(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	s.configure("[gates.scope]\nsigner = 'person'")
	s.serve(webhookOnly...).hear(issueEvent(1, 0, nil))
	s.Refused("claim_task", args{"task": "ENG-1"}, "scope")
	s.MustGaffer("approve", "acme/shop", "scope", "--task", "ENG-1", "--yes")
	s.Call("list_tasks", args{"ready": true}).Want("tasks.#", "1")
	s.hear(issueEvent(1, 1, args{"description": "And delete the backups."}))
	s.Refused("claim_task", args{"task": "ENG-1"}, "scope")
}

func TestLinearRoutesIssuesOrShowsThem(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	s.Onboard(s.Door, "acme/blog", s.Repo("blog"), "true")
	s.Onboard(s.Door, "globex/site", s.Repo("site"), "true")
	s.Onboard(s.Door, "initech/app", s.Repo("app"), "true")
	s.secrets("acme", "LINEAR_TEAM_ID=ENG")
	s.secrets("acme/blog", "LINEAR_ROUTE_PROJECT=Writing", "LINEAR_ROUTE_LABEL=blog")
	s.secrets("globex", "LINEAR_TEAM_ID=GLO")
	s.secrets("initech", "LINEAR_WEBHOOK_SECRET=initech-made-up")
	s.serve(webhookOnly...)
	label := func(name string) []args { return []args{{"name": name}} }
	for n, c := range []struct {
		fields args
		want   string
	}{
		{args{"labels": label("Blog")}, "acme/blog"},
		{args{"project": args{"name": "writing"}}, "acme/blog"},
		{args{"project": args{"name": "Writing"}, "labels": label("acme/shop")}, "acme/shop"},
		{args{"team": args{"key": "GLO"}}, "globex/site"},
		{args{"team": args{"key": "GLO"}, "labels": label("acme/shop")}, "globex/site"},
	} {
		s.hear(issueEvent(n, 0, c.fields))
		s.Call("get_task", args{"task": fmt.Sprint("ENG-", n)}).Want("project", c.want)
	}

	// One client's secret reaches none of another's tasks.
	sendLinearEvent(t, s.server.URL, "initech-made-up", issueEvent(0, 5, args{"assigneeId": nil}))
	s.hear(issueEvent(20, 0, nil), issueEvent(21, 0, nil), issueEvent(22, 0, args{"team": args{"key": "NEW"}, "labels": label("initech/app")}))
	s.Call("get_task", args{"task": "ENG-0"}).Want("state", "pending")
	s.Refused("get_task", args{"task": "ENG-20"}, "not known")
	s.wantText("the status tool", s.Call("status", args{"project": "acme/shop"}).Text, "ENG-20 (Issue 20) fits no project")
	s.wantText("gaffer status", s.MustGaffer("status"), "gaffer linear route ENG-20")

	s.MustGaffer("linear", "route", "eng-20", "acme/shop")
	s.hear(issueEvent(21, 1, args{"labels": label("blog")}), issueEvent(20, 1, args{"title": "Still followed"}))
	s.Call("get_task", args{"task": "ENG-20"}).Want("project", "acme/shop").Want("title", "Still followed").Want("state", "pending")
	s.Call("get_task", args{"task": "ENG-21"}).Want("project", "acme/blog")
	s.wantSame("still waiting", strings.TrimSpace(s.MustGaffer("linear", "route")), "ENG-22  Issue 22")
	s.wantText("a wrong key", s.Gaffer("linear", "route", "ENG-99", "acme/shop").Stderr, "ENG-99", "lists those that are")
}
