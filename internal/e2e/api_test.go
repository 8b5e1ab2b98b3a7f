package e2e

import (
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func issueBody(id string) string { return fmt.Sprintf(`{"issueId": %q, "title": "Do %s"}`, id, id) }

// await polls as a script would, until a field of the answer has the wanted text.
func (c apiClient) await(request, field, want string) (answer gjson.Result) {
	c.t.Helper()
	has := func() bool { return strings.Contains(answer.Get(field).String(), want) }
	comesTrue(2*time.Minute, func() bool {
		answer = c.want(200, request, "")
		return has() || answer.Get("task.error").Exists()
	})
	if !has() {
		c.t.Fatalf("%s of %s never had %q: %s", field, request, want, answer)
	}
	return answer
}

func TestPostedTaskIsDeliveredByTheRealCLI(t *testing.T) {
	t.Parallel()
	model, s := fake.NewModel(t), openShop(t, "test ! -e greeting || grep -q hello greeting")
	model.On(taskPlanner, answerWith(args{"plan": "write it", "criteria": []string{"It says hello"}}))
	model.On(taskExecutor, fake.Bash("echo hello > greeting"), fake.Say("Wrote the greeting."))
	model.On(taskReviewer, approving("It says hello"))
	api := newAPIClient(t, withModel(s.World, model).Serve())

	id := api.want(201, "POST /tasks", `{"issueId": "ENG-1", "title": "Greet", "tags": ["@implement"]}`).Get("task.id").Str
	task := api.await("GET /tasks/"+id, "task.status", "completed").Get("task")
	if got := s.repo.Git("show", task.Get("branch").Str+":greeting"); got != "hello" {
		t.Errorf("the delivered greeting is %q", got)
	}
	for _, field := range []string{"startedAt", "completedAt", "sessionId", "summary"} {
		if !task.Get(field).Exists() {
			t.Errorf("the task has no %s: %s", field, task)
		}
	}
	api.want(200, "GET /tasks?status=completed", "", `"state":"in_review"`)
	api.want(200, "GET /metrics", "", `gaffer_tasks{project="acme/shop",state="in_review"} 1`, "gaffer_workers 3", "gaffer_day_runs{")
}

func TestAPIGivesEveryAnswerThatItDescribes(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	api := newAPIClient(t, s.With("AUTOPILOT_MAX_QUEUE_SIZE=2").Serve("--workers", "0"))

	api.with("Authorization", "").want(200, "GET /health", "")
	first := `{"issueId": "manual-1", "title": "Fix <it>", "description": "Now", "tags": ["@debug"], "priority": "high", "source": "cron"}`
	api.want(201, "POST /tasks", "\ufeff"+first, `"id":"T1"`, `"issueId":"manual-1"`, `"created":true`, "no worker is running")
	api.want(200, "GET /tasks/T1", "", `"tags":["@debug"]`, `"priority":"high"`, `"status":"pending"`, `"maxAttempts":3`)
	s.Folder(s.GafferHome).Write("config.toml", "[unattended]\nattempts = 5\n")
	api.want(200, "GET /tasks/T1", "", `"maxAttempts":5`)
	for body, complaint := range map[string]string{
		``:                                     "invalid JSON",
		`{"issueId": "a", "title": "b"`:        "invalid JSON",
		`{"issueId": "a", "title": "b"} {}`:    "invalid JSON",
		"{\"issueId\": \"a\xff\"}":             "invalid JSON",
		`[]`:                                   "the body cannot be a JSON array",
		`null`:                                 "missing",
		`{"title": "b"}`:                       "missing",
		`{"issueId": " ", "title": "b"}`:       "missing",
		`{"issueId": "a"}`:                     "missing",
		`{"issueId": 7, "title": "b"}`:         "issueId cannot be a JSON number",
		`{"issueId": "a\u0000", "title": "b"}`: "NUL",
		issueBody(strings.Repeat("a", 65)):     "issueId has 65 characters",
		`{"issueId": "a", "title": "b", "priority": "banana"}`:               "critical, high, normal, low",
		`{"issueId": "a", "title": "b", "depends_on": ["T1"]}`:               "enqueue_task",
		`{"issueId": "a", "title": "b", "acceptanceCriteria": ["It sells"]}`: "call it acceptance",
		`{"issueId": "a", "title": "b", "project": "nobody"}`:                "acme/shop",
	} {
		api.want(400, "POST /tasks", body, complaint)
	}
	api.want(413, "POST /tasks", issueBody("a")+strings.Repeat(" ", 1<<20), "over the limit")
	api.want(201, "POST /tasks", issueBody("ENG-2"), `"id":"T2"`)
	api.want(429, "POST /tasks", issueBody("ENG-3"), "queue_limit")
	api.want(201, "POST /tasks", issueBody("Manual-1"), `"id":"T1"`, `"issueId":"manual-1"`, `"created":false`)
	api.want(200, "GET /status", "", `"pending":2`, `"paused":false`)
	api.want(404, "GET /tasks/T3", "")
	api.want(404, "GET /tasks/1", "")
	api.want(200, "GET /tasks?status=banana", "", `"tasks":[]`)
	api.want(400, "GET /tasks?limit=1001", "", "1 to 1000")
	api.want(400, "GET /tasks?cursor=1.x", "", "cursor")
	api.want(200, "POST /queue/pause", "", `"paused":true`)
	api.want(200, "GET /metrics", "", `gaffer_paused{project="acme/shop"} 1`, `gaffer_tasks_ready{project="acme/shop"} 2`)
	api.want(200, "POST /queue/resume", "", `"paused":false`)
	api.want(200, "GET /openapi.json", "")
	for _, route := range []string{"GET /status", "POST /queue/pause", "POST /queue/resume"} {
		api.want(400, route+"?project=nobody", "")
	}
	if status, answer := api.send("DELETE /tasks/T1", ""); status != 404 || !gjson.Get(answer, "error").Exists() {
		t.Errorf("an unknown route gave %d %s", status, answer)
	}

	for path, methods := range api.description.Get("paths").Map() {
		for method, operation := range methods.Map() {
			route := strings.ToUpper(method) + " " + path
			if !operation.Get("security").Exists() {
				api.with("Authorization", "Bearer wrong").want(401, route, issueBody("ENG-4"))
				api.with("Origin", "https://example.com").want(403, route, issueBody("ENG-4"))
			}
			for status := range operation.Get("responses").Map() {
				if _, seen := api.seen.Load(route + " " + status); !seen {
					t.Errorf("%s is described as giving %s, and never did", route, status)
				}
			}
		}
	}
	s.Call("list_tasks", nil).Want("total", "2")
}

func TestQueueLimitHoldsAcrossServers(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	w := s.With("AUTOPILOT_MAX_QUEUE_SIZE=5")
	servers := []apiClient{newAPIClient(t, w.Serve("--workers", "0")), newAPIClient(t, w.Serve("--workers", "0"))}
	var posts sync.WaitGroup
	for i := range 40 {
		posts.Go(func() {
			if status, answer := servers[i%2].send("POST /tasks", issueBody(fmt.Sprint("ENG-", i/2))); status != 201 && status != 429 {
				t.Errorf("got %d %s", status, answer)
			}
		})
	}
	posts.Wait()
	s.Call("list_tasks", nil).Want("total", "5")
}

func TestAPIShowsOnlyAKeyThatSomebodyGave(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	api := newAPIClient(t, s.Serve("--workers", "0"))
	s.claim(args{"title": "Cart"})
	api.want(200, "GET /tasks/T1", "", `"issueId":"T1"`)
	digest := strings.Repeat("AB", 16)
	s.Call("enqueue_task", args{"title": "Till", "key": digest})
	api.want(200, "GET /tasks/T2", "", `"issueId":"`+digest+`"`)
	api.want(201, "POST /tasks", issueBody(digest+"/1"), `"issueId":"`+digest+`/1"`)
}

func TestAPIChoosesProjectsAndPagesAcrossThem(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	serve := func(settings ...string) apiClient {
		return newAPIClient(t, s.With(settings...).Serve("--workers", "0"))
	}
	blog := s.Repo("blog")
	serve("AUTOPILOT_WORKING_DIR="+blog.Path).want(400, "POST /tasks", issueBody("A"), "not one project's repository")
	s.Onboard(s.Door, "zed/blog", blog, "true")
	serve().want(400, "POST /tasks", issueBody("A"), "acme/shop, zed/blog")

	api := serve("AUTOPILOT_WORKING_DIR=" + blog.Path)
	for _, id := range []string{"A", "B", "C"} {
		api.want(201, "POST /tasks", issueBody(id), `"project":"zed/blog"`)
		api.want(201, "POST /tasks", `{"issueId": "`+id+`", "title": "Sell", "project": "shop"}`, `"project":"acme/shop"`)
	}
	s.Call("update_task", args{"task": "T3", "action": "cancel", "note": "not needed"})
	s.Call("update_task", args{"task": "T6", "action": "block", "note": "needs a logo"})
	api.want(200, "GET /tasks?status=failed", "", `"id":"T3"`, "cancelled")
	api.want(200, "GET /tasks?status=blocked", "", `"id":"T6"`, "needs a logo")
	api.want(200, "GET /status?project=zed/blog", "", `"pending":2`, `"failed":1`, `"blocked":0`)
	for limit := 1; limit <= 7; limit++ {
		var listed []string
		for cursor, more := "", true; more; more = cursor != "" {
			page := api.want(200, fmt.Sprintf("GET /tasks?limit=%d&cursor=%s", limit, url.QueryEscape(cursor)), "")
			for _, id := range page.Get("tasks.#.id").Array() {
				listed = append(listed, id.Str)
			}
			cursor = page.Get("cursor").Str
		}
		if want := []string{"T6", "T2", "T4", "T1", "T5", "T3"}; !slices.Equal(listed, want) {
			t.Errorf("pages of %d list %v, want %v", limit, listed, want)
		}
	}

	api.want(200, "POST /queue/pause?project=shop", "")
	api.want(200, "GET /status", "", `"paused":false`, `"scope":"acme/shop"`)
	api.want(200, "POST /queue/pause", "")
	serve().want(200, "POST /queue/resume?project=shop", "", `"paused":true`)
}

func TestServeNeedsNeitherClaudeNorASandbox(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	onlyGit := t.TempDir()
	git, err := exec.LookPath("git")
	if err == nil {
		err = os.Symlink(git, filepath.Join(onlyGit, "git"))
	}
	if err != nil {
		t.Fatal(err)
	}
	api := newAPIClient(t, s.With("PATH="+onlyGit).Serve())
	api.want(201, "POST /tasks", issueBody("ENG-1"))
	api.await("GET /status", "pauses.0.reason", "install Claude Code")
	api.await("GET /tasks/T1", "task.status", "pending")
}

func TestServeRefusesWorkersOutOfRange(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for source, out := range map[string]rig.Output{
		"--workers is -1":          w.Gaffer("serve", "--addr", "127.0.0.1:0", "--workers=-1"),
		"--workers is 65":          w.Gaffer("serve", "--addr", "127.0.0.1:0", "--workers=65"),
		"AUTOPILOT_MAX_CONCURRENT": w.With("AUTOPILOT_MAX_CONCURRENT=500").Gaffer("serve", "--addr", "127.0.0.1:0"),
	} {
		if out.Code == 0 || !strings.Contains(out.Stderr, source) {
			t.Errorf("want a refusal that names %s, got %s", source, out)
		}
	}
}
