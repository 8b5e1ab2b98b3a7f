package main

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// command runs gaffer with some words, and wants some text in what it prints.
func command(words, want string) errand {
	return errand{name: "`gaffer " + words + "`", do: func(h *home) { h.want(words, h.world.MustGaffer(strings.Fields(words)...), want) }}
}

func commandOperations() []errand {
	return []errand{
		command("status", project),
		command("status "+project, project),
		command("progress", "24 hours"),
		command("logs", "committed"),
		command("stop", "No goal"),
		command("outbox", ""),
		command("open --print", "/dashboard/login"),
		command("approve "+project+" brief --yes", "brief").after(func(h *home) { h.reviseBrief() }),
		{name: "`gaffer time add`", do: func(h *home) {
			added := h.world.MustGaffer("time", "add", "30m", "Planning", "--project", project)
			_, entry, _ := strings.Cut(added, "\n")
			h.document = strings.Fields(entry)[0]
		}},
		command("time list "+project, "Planning"),
		command("report "+project, ".csv"),
		{name: "`gaffer time remove`", do: func(h *home) { h.want("time remove", h.world.MustGaffer("time", "remove", h.document), "Removed") }},
		{name: "`gaffer mcp`, to `tools/list`", do: func(h *home) {
			session := h.world.Stdio(rig.Client{})
			_, err := session.MCP.ListTools(context.Background(), nil)
			h.must(err)
			session.MCP.Close()
		}},
	}
}

func (h *home) reviseBrief() {
	h.stdio.Call("write_document", rig.Args{"project": project, "kind": "brief", "body": "# Brief\n\n" + title(h.serial)})
}

// wholeOperations are those that have to read or write all of a client, or of a queue. They end with the client gone.
func wholeOperations() []errand {
	gate := func(verdict, status string) errand {
		return toolDoor("stdio").call("run_gate architecture "+verdict, rig.Args{"gate": "architecture", "verdict": verdict, "notes": "The cache."}, status)
	}
	elsewhere := func(words, folder string) errand {
		op := command(words, project)
		op.do = func(h *home) {
			other := h.world.With("GAFFER_HOME=" + filepath.Join(h.world.Home, folder))
			h.want(words, other.MustGaffer(strings.Fields(words)...), project)
		}
		return op
	}
	return []errand{
		gate("blocked", "failed"),
		gate("approved", "passed"),
		// It ends with 1 here, for want of an installed plugin.
		{name: "`gaffer doctor`", do: func(h *home) { h.want("doctor", h.world.Gaffer("doctor").Stdout, "default branch main") }},
		command("gc", ""),
		command("backup all.tar.gz", "Wrote"),
		elsewhere("restore all.tar.gz", "restored"),
		command("export acme acme.tar.gz", "Wrote"),
		elsewhere("import acme.tar.gz", "imported"),
		{name: "`gaffer repair`", do: func(h *home) { h.want("repair", h.world.MustGaffer("repair", project, h.repo.Path), project) }},
		command("rename globex initech", "initech"),
		command("offboard initech initech.tar.gz --yes", "Wrote"),
	}
}

func hookOperations() []errand {
	run := func(h *home, program, event, want string, fields rig.Args) {
		all := rig.Args{"hook_event_name": event, "session_id": "bench", "cwd": h.worktree.Path, "tool_use_id": "call"}
		maps.Copy(all, fields)
		input, _ := json.Marshal(all) // only text
		cmd := h.world.Command(rig.Gaffer(h), program)
		cmd.Stdin = strings.NewReader(string(input))
		if out := h.world.Run(cmd); out.Code != 0 || !strings.Contains(out.Stdout, want) || want == "" && out.Stdout != "" {
			h.Fatalf("with %s, %s answered %s, want %q", h.name, input, out, want)
		}
	}
	hook := func(event, want string, fields rig.Args) errand {
		return errand{name: "hook " + event, do: func(h *home) { run(h, "hook", event, want, fields) }}
	}
	tool := func(name, want string, input func(*home) rig.Args) errand {
		return errand{name: "hook PreToolUse: " + name, do: func(h *home) {
			run(h, "hook", "PreToolUse", want, rig.Args{"tool_name": name, "tool_input": input(h)})
		}}
	}
	return []errand{
		hook("UserPromptSubmit", "locked to "+project, rig.Args{"prompt": "/gaffer:use-client " + project}).named("hook UserPromptSubmit: a lock"),
		hook("UserPromptSubmit", subject, rig.Args{"prompt": "Go on."}),
		hook("SessionStart", subject, rig.Args{"source": "compact"}),
		tool("Read", "another client", func(h *home) rig.Args { return rig.Args{"file_path": h.theirs + "/page.md"} }),
		tool("Edit", "", func(h *home) rig.Args { return rig.Args{"file_path": h.worktree.Path + "/page.md"} }),
		tool("Bash", "", func(h *home) rig.Args { return rig.Args{"command": "cd " + h.worktree.Path + " && go test ./..."} }),
		tool("mcp__gaffer__commit", "", func(h *home) rig.Args { return rig.Args{"claim": h.token} }),
		hook("Stop", "", nil),
		{name: "`gaffer statusline`", do: func(h *home) { run(h, "statusline", "", "acme", nil) }},
	}
}

func routeOperations() []errand {
	// In a body, %d stands for a number that is new each time.
	route := func(pattern, body, want string) errand {
		method, path, _ := strings.Cut(pattern, " ")
		return errand{name: "`" + pattern + "`", do: func(h *home) {
			content := strings.NewReader(strings.ReplaceAll(body, "%d", fmt.Sprint(h.serial)))
			request, _ := http.NewRequestWithContext(context.Background(), method, h.server.URL+path, content) // all of it is fixed
			request.Header = http.Header{"Authorization": {"Bearer " + h.server.Token}, "Content-Type": {"application/json"}}
			response, err := http.DefaultClient.Do(request)
			if err != nil {
				h.Fatalf("%s: %v", pattern, err)
			}
			defer response.Body.Close()
			answer, err := io.ReadAll(response.Body)
			if err != nil || response.StatusCode >= http.StatusMultipleChoices {
				h.Fatalf("%s gave %s (%v): %s", pattern, response.Status, err, answer)
			}
			h.want(pattern, string(answer), want)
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

func pageOperations() []errand {
	const board, task = "/dashboard/projects/" + project, "/dashboard/tasks/" + subject
	page := func(name, path, want string) errand {
		return errand{name: "page: " + name, do: func(h *home) { h.want(path, h.visitor.Page(path), want) }}
	}
	post := func(h *home, path string, form url.Values) {
		if status, body := h.visitor.Post(path, form); status != http.StatusOK {
			h.Fatalf("POST %s gave %d: %.2000s", path, status, body)
		}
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
		{name: "page: whole log", before: note(task, `(/dashboard/jobs/\d+/log)`), do: func(h *home) { h.want("the log", h.visitor.Page(h.document), "$ ") }},
		page("costs", "/dashboard/costs", "Costs"),
		page("workers", "/dashboard/workers", "Workers"),
		page("gate", board+"/gates/brief", "seal").after((*home).reviseBrief),
		{name: "form: sign", before: note(board+"/gates/brief", `name="seal" value="(\w+)"`), do: func(h *home) {
			post(h, board+"/gates/brief", url.Values{"verdict": {"approved"}, "seal": {h.document}, "env": {"PATH=/usr/bin:/bin"}})
		}},
		{name: "form: priority", do: func(h *home) { post(h, task, url.Values{"priority": {"high"}}) }},
		{name: "form: answer", do: func(h *home) { post(h, "/dashboard/tasks/"+h.needy+"/answer", url.Values{"note": {"Yes."}}) }, before: func(h *home) {
			h.stdio.Call("update_task", rig.Args{"task": h.needy, "action": "block"})
		}},
		{name: "form: resend", do: func(h *home) { post(h, board+"/resend", nil) }},
		{name: "form: pause", do: func(h *home) { post(h, "/dashboard/pause", nil) }},
		{name: "form: resume", do: func(h *home) { post(h, "/dashboard/resume", nil) }},
	}
}
