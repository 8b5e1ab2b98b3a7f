// Package linear is a strict Linear on loopback, with people who use it:
//
//	l := linear.New(t, faults)
//	server := world.With(l.Env()...).Serve()
//	l.SendTo(server.URL)
//	key := l.File(linear.Issue{Title: "Fix the export", Assignee: linear.Bot})
//	l.Await(key, "Done")
//
// It checks each request against an excerpt of the real schema, and a request
// that breaks the schema also fails the test. Every change, the client's own
// included, is sent as a signed webhook once there is an address for them.
package linear

import (
	"context"
	"net/http"
	"net/http/httptest"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/gaffer-mcp/gaffer/internal/fake/fault"
)

// The made-up credentials. The keys act as Person, and the app's tokens as App.
const (
	Key          = "lin_api_made-up-for-the-fake"
	ReadOnlyKey  = "lin_api_made-up-and-read-only"
	Secret       = "made-up-webhook-secret"
	AppID        = "made-up-app"
	AppSecret    = "made-up-app-secret"
	FirstRefresh = "made-up-refresh-token"
)

// The users' ids. Bot is an ordinary member, and App and OtherApp are app users.
const (
	Person   = "10000000-0000-4000-8000-000000000001"
	Bot      = "10000000-0000-4000-8000-000000000002"
	App      = "10000000-0000-4000-8000-000000000003"
	OtherApp = "10000000-0000-4000-8000-000000000004"
)

// Limited is how long an injected rate limit says that it lasts.
const Limited = time.Second

// T is what a workspace needs of a test.
type T interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Linear is one workspace. It starts with the team ENG.
type Linear struct {
	// URL is the value for LINEAR_API_URL.
	URL string

	t         T
	mu        sync.Mutex
	clock     time.Time
	teams     []*team
	projects  []*project
	issues    []*Issue
	relations []*relation
	sessions  map[string]*session
	grant     grant
	refusals  map[string]*failure
	points    float64
	hooks     hooks
}

type team struct {
	id, key string
	states  []workflowState
	cycles  []cycle
	filed   int
}

type workflowState struct{ id, name, kind string }

type cycle struct {
	id         string
	start, end time.Time
}

type project struct {
	id, name string
	team     *team
}

type relation struct {
	id                string
	blocking, blocked *Issue
}

// New starts a workspace that stops when the test ends.
func New(t T, faults *fault.Injector) *Linear {
	l := &Linear{t: t, sessions: map[string]*session{}, refusals: map[string]*failure{}, grant: grant{refresh: FirstRefresh}}
	l.AddTeam("ENG")
	routes := http.NewServeMux()
	routes.HandleFunc("POST /graphql", l.serveGraphQL)
	routes.HandleFunc("POST /oauth/token", l.serveToken)
	server := httptest.NewServer(faults.Wrap("linear", routes, rateLimited))
	l.URL = server.URL + "/graphql"
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	var delivering sync.WaitGroup
	ctx, stop := context.WithCancel(context.Background())
	delivering.Go(func() { l.deliver(ctx) })
	t.Cleanup(func() { stop(); delivering.Wait() })
	return l
}

// Env returns the settings that give gaffer the key, the team ENG, the webhook's secret and Bot.
func (l *Linear) Env() []string {
	return []string{
		"LINEAR_API_URL=" + l.URL, "LINEAR_API_KEY=" + Key, "LINEAR_TEAM_ID=" + l.TeamID("ENG"),
		"LINEAR_WEBHOOK_SECRET=" + Secret, "AUTOPILOT_BOT_USER_ID=" + Bot,
	}
}

// AddTeam adds a team and returns its id. Its states are Backlog, Todo,
// In Progress, In Review, Done, Canceled and Duplicate, but for any left out.
func (l *Linear) AddTeam(key string, without ...string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	added := &team{id: uuid.NewString(), key: key}
	for _, s := range [][2]string{
		{"Backlog", "backlog"}, {"Todo", "unstarted"}, {"In Progress", "started"}, {"In Review", "started"},
		{"Done", "completed"}, {"Canceled", "canceled"}, {"Duplicate", "duplicate"},
	} {
		if !slices.Contains(without, s[0]) {
			added.states = append(added.states, workflowState{uuid.NewString(), s[0], s[1]})
		}
	}
	l.teams = append(l.teams, added)
	return added.id
}

// TeamID returns a team's id.
func (l *Linear) TeamID(key string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.team(key).id
}

// AddCycle gives a team a cycle, and returns its id.
func (l *Linear) AddCycle(key string, start, end time.Time) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	id, owner := uuid.NewString(), l.team(key)
	owner.cycles = append(owner.cycles, cycle{id, start, end})
	return id
}

// Projects returns the projects' names.
func (l *Linear) Projects() (names []string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, p := range l.projects {
		names = append(names, p.name)
	}
	return names
}

// Refuse answers a mutation, such as issueBatchCreate, with a user's error inside status 200. An empty message ends that.
func (l *Linear) Refuse(mutation, message string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if delete(l.refusals, mutation); message != "" {
		l.refusals[mutation] = inputError(message)
	}
}

// Points returns the complexity of the queries so far, by Linear's published formula.
func (l *Linear) Points() float64 {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.points
}

// Skip puts the workspace's clock forward, so that what happens next is that much later.
func (l *Linear) Skip(d time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.clock = l.now().Add(d)
}

// now never gives the same millisecond twice.
func (l *Linear) now() time.Time {
	l.clock = time.UnixMilli(max(time.Now().UnixMilli(), l.clock.UnixMilli()+1)).UTC()
	return l.clock
}

func (l *Linear) team(idOrKey string) *team {
	return find(l.teams, func(t *team) bool { return t.id == idOrKey || t.key == idOrKey })
}

func (l *Linear) issue(idOrKey string) *Issue {
	return find(l.issues, func(i *Issue) bool { return i.ID == idOrKey || i.Key == idOrKey })
}

func (t *team) state(idOrName string) workflowState {
	return find(t.states, func(s workflowState) bool { return s.id == idOrName || s.name == idOrName })
}

// add numbers an issue and stores it.
func (l *Linear) add(actor string, issue *Issue) {
	owner := l.team(issue.Team)
	owner.filed++
	issue.Key, issue.created = owner.key+"-"+strconv.Itoa(owner.filed), l.now()
	issue.Description, issue.updated = rewrite(issue.Description), issue.created
	l.issues = append(l.issues, issue)
	l.raiseIssue(actor, issue, nil)
}

// change edits an issue.
func (l *Linear) change(actor string, issue *Issue, edit func(*Issue)) {
	before := l.issuePayload(issue)
	edit(issue)
	issue.Description, issue.updated = rewrite(issue.Description), l.now()
	l.raiseIssue(actor, issue, before)
}

func find[T any](items []T, match func(T) bool) (none T) {
	for _, item := range items {
		if match(item) {
			return item
		}
	}
	return none
}
