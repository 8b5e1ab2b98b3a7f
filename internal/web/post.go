package web

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

type posting struct {
	IssueID     string   `json:"issueId"`
	Title       string   `json:"title"`
	Description string   `json:"description"`
	Acceptance  []string `json:"acceptance"`
	Tags        []string `json:"tags"`
	Priority    string   `json:"priority"`
	Project     string   `json:"project"`
}

type postedBody struct {
	Task taskLine `json:"task"`
	// Created is false when the issueId was known.
	Created bool   `json:"created"`
	Warning string `json:"warning,omitempty"`
}

func (a API) postTask(r *http.Request) (body postedBody, err error) {
	ctx := r.Context()
	in, err := readPosting(r)
	if err != nil {
		return body, err
	}
	task, err := a.Drafted(studio.Draft{
		Key: in.IssueID, Title: in.Title, Description: in.Description, Acceptance: in.Acceptance, Tags: in.Tags, Priority: in.Priority,
	})
	if task.Unattended = true; err != nil {
		return body, badRequest(err)
	}
	project, err := a.destination(ctx, in.Project)
	if err != nil {
		return body, err
	}
	err = a.Change(ctx, caller, project, func(c *studio.Change) (err error) {
		if body.Created, err = c.Post(ctx, &task, in.IssueID); !body.Created || err != nil {
			return err
		}
		pending, err := c.Count(ctx, state.Filter{Project: project.ID, State: state.Pending})
		if most := a.Config.Unattended.QueueLimit; pending > int64(most) {
			err = refusal{fmt.Errorf("the queue of %s is full, with %d tasks pending; try again later, or raise queue_limit from %d in config.toml",
				project, pending-1, most), http.StatusTooManyRequests}
		}
		return err
	})
	if err == nil && task.State == state.Pending {
		body.Warning, err = a.Idle(ctx, project)
	}
	if err == nil {
		body.Task, err = a.line(ctx, project, task.ID)
	}
	return body, err
}

func readPosting(r *http.Request) (in posting, err error) {
	raw, err := io.ReadAll(io.LimitReader(r.Body, limit.Post+1))
	if len(raw) > limit.Post {
		return in, refusal{fmt.Errorf("the body is over the limit of %d bytes; shorten it", limit.Post), http.StatusRequestEntityTooLarge}
	}
	if err != nil {
		return in, badRequest(err)
	}
	text, err := workspace.Text(raw)
	if err == nil {
		err = json.Unmarshal([]byte(text), &in)
	}
	switch mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); {
	case ok:
		err = fmt.Errorf("%s cannot be a JSON %s; send an object of strings, with tags and acceptance as lists of them", cmp.Or(mistyped.Field, "the body"), mistyped.Value)
	case err != nil:
		err = fmt.Errorf(`the body is invalid JSON (%w); send one such as {"issueId": "ENG-1", "title": "Fix the login"}`, err)
	case strings.TrimSpace(in.IssueID) == "" || strings.TrimSpace(in.Title) == "":
		err = errors.New("a required field is missing; give both issueId and title")
	default:
		err = refuseUnheeded(text)
	}
	return in, badRequest(cmp.Or(err, limit.Length("issueId", in.IssueID, limit.Name)))
}

// unheeded says what to do instead of sending a field that is meant to hold a task back or to judge it.
// Any other unknown field is ignored, since scripts pass on all that their tracker gives them.
func unheeded(field string) (instead string) {
	switch strings.NewReplacer("_", "", "-", "").Replace(strings.ToLower(field)) {
	case "dependson", "dependencies", "blockedby", "until":
		return "file this task with gaffer call enqueue_task"
	case "acceptancecriteria", "criteria":
		return "call it acceptance"
	}
	return ""
}

func refuseUnheeded(body string) error {
	var fields map[string]json.RawMessage
	err := json.Unmarshal([]byte(body), &fields)
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if instead := unheeded(field); instead != "" && !slices.Contains([]string{"null", `""`, "[]"}, string(fields[field])) {
			return fmt.Errorf("this route has no field %s, and a worker would start without it; %s", field, instead)
		}
	}
	return err
}

// destination returns the project that is named, else the one in $AUTOPILOT_WORKING_DIR, else the only one.
func (a API) destination(ctx context.Context, typed string) (state.Project, error) {
	dir := os.Getenv("AUTOPILOT_WORKING_DIR")
	if strings.TrimSpace(typed) != "" || dir == "" {
		return a.named(ctx, typed)
	}
	all, err := a.DB.Projects(ctx)
	if err != nil {
		return state.Project{}, err
	}
	dir, err = config.Expand(dir)
	if here := a.ProjectsAt(all, dir); len(here) == 1 || err != nil {
		return cmp.Or(here...), err
	}
	// Taking the only project instead could set an agent to work in another client's code.
	return state.Project{}, badRequest(fmt.Errorf("AUTOPILOT_WORKING_DIR is %s, which is not one project's repository; onboard it with onboard_client, or give project", dir))
}
