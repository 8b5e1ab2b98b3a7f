package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func routeOperations() []errand {
	// In a body, %d stands for a number that is new each time.
	route := func(pattern, body, want string) errand {
		return errand{name: "`" + pattern + "`", request: pattern, do: func(h *home) {
			answer := h.send(pattern, strings.ReplaceAll(body, "%d", fmt.Sprint(h.serial)), http.Header{"Authorization": {"Bearer " + h.server.Token}})
			h.want(pattern, answer, want)
		}}
	}
	return []errand{
		route("GET /health", "", "healthy"),
		route("GET /status", "", "pending"),
		route("GET /metrics", "", "gaffer_tasks_ready"),
		route("GET /openapi.json", "", "/queue/pause"),
		route("GET /tasks?limit=5", "", `"`+subject+`"`),
		route("GET /tasks?status=active", "", `"`+subject+`"`),
		route("GET /tasks/"+subject, "", "startedAt"),
		route("POST /tasks", `{"issueId": "WEB-%d", "title": "Write page %d", "project": "`+project+`"}`, `"created":true`),
		route("POST /queue/pause", "", `"paused":true`),
		route("POST /queue/resume", "", `"paused":false`),
	}
}

// send makes a request with a JSON body, and returns the answer, which must be a success.
func (h *home) send(pattern, body string, header http.Header) string {
	method, path, _ := strings.Cut(pattern, " ")
	request, _ := http.NewRequestWithContext(context.Background(), method, h.server.URL+path, strings.NewReader(body)) // all of it is fixed
	request.Header = header
	header.Set("Content-Type", "application/json")
	response, err := http.DefaultClient.Do(request)
	h.must(err)
	defer response.Body.Close()
	answer, err := io.ReadAll(response.Body)
	if err != nil || response.StatusCode >= http.StatusMultipleChoices {
		h.Fatalf("%s gave %s (%v): %s", pattern, response.Status, err, answer)
	}
	return string(answer)
}

func pageOperations() []errand {
	const board, task = "/dashboard/projects/" + project, "/dashboard/tasks/" + subject
	const gate = board + "/gates/brief"
	page := func(name, path, want string) errand {
		return errand{name: "page: " + name, request: "GET " + path, do: func(h *home) { h.want(path, h.visitor.Page(path), want) }}
	}
	// note keeps for the next operation what the pattern's group finds on a page.
	note := func(path, pattern string) func(*home) {
		return func(h *home) {
			found := regexp.MustCompile(pattern).FindStringSubmatch(h.visitor.Page(path))
			if found == nil {
				h.Fatalf("%s has no %s", path, pattern)
			}
			h.document = found[1]
		}
	}
	return []errand{
		page("needs you", "/", "Write page"),
		page("projects", "/dashboard/projects", "shop"),
		page("board", board, "Write page"),
		page("column", board+"/tasks?state=pending", "Write page"),
		page("task", task, "sums/part0.go"),
		page("whole diff", task+"/diff", "sums/part0.go"),
		page("whole history", task+"/history", "committed"),
		{
			name: "page: whole log", request: "GET /dashboard/jobs/1/log",
			before: note(task, `(/dashboard/jobs/\d+/log)`),
			do:     func(h *home) { h.want("the log", h.visitor.Page(h.document), "$ ") },
		},
		page("screenshot", "/dashboard/jobs/1/"+screenshot, picture),
		page("style sheet", "/dashboard/assets/base.css", "font"),
		page("/dashboard/, which leads to the first", "/dashboard/", "Write page"),
		page("costs", "/dashboard/costs", "Costs"),
		page("workers", "/dashboard/workers", "Workers"),
		page("gate", gate, "seal").after((*home).reviseBrief),
		{name: "form: sign", request: "POST " + gate, before: note(gate, `name="seal" value="(\w+)"`), do: func(h *home) {
			h.post(gate, url.Values{"verdict": {"approved"}, "seal": {h.document}, "env": {"PATH=/usr/bin:/bin"}})
		}},
		form("priority", task, url.Values{"priority": {"high"}}),
		{
			name: "form: answer", request: "POST " + task + "/answer",
			before: func(h *home) { h.stdio.Call("update_task", rig.Args{"task": h.needy, "action": "block"}) },
			do:     func(h *home) { h.post("/dashboard/tasks/"+h.needy+"/answer", url.Values{"note": {"Yes."}}) },
		},
		form("resend", board+"/resend", nil),
		form("pause", "/dashboard/pause", nil),
		form("resume", "/dashboard/resume", nil),
	}
}

// loginOperations use the dashboard's other routes. Logging out ends every login, so the visitor comes in again last.
func loginOperations() []errand {
	return []errand{
		{name: "event stream, to its first event", request: "GET /dashboard/events", do: func(h *home) {
			request, _ := http.NewRequestWithContext(context.Background(), http.MethodGet, h.visitor.Origin+"/dashboard/events", nil) // all of it is fixed
			response, err := h.visitor.Client.Do(request)
			h.must(err)
			defer response.Body.Close()
			line, _ := bufio.NewReader(response.Body).ReadString('\n') // a failure leaves it without the text
			h.want("the event stream", line, "data: changed")
		}},
		form("log out", "/dashboard/logout", nil),
		{
			name: "log in, to the first page", request: "GET /dashboard/login",
			before: func(h *home) { h.document = h.world.DashboardLink() },
			do:     func(h *home) { h.visitor = h.world.Visit(h.document) },
		},
	}
}

func form(name, path string, values url.Values) errand {
	return errand{name: "form: " + name, request: "POST " + path, do: func(h *home) { h.post(path, values) }}
}

func (h *home) post(path string, values url.Values) {
	if status, body := h.visitor.Post(path, values); status != http.StatusOK {
		h.Fatalf("POST %s gave %d: %.2000s", path, status, body)
	}
}
