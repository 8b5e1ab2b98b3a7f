package github

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"
)

func createStatus(x exchange) (int, any) {
	var status Status
	sha := x.PathValue("sha")
	switch err := json.NewDecoder(x.Body).Decode(&status); {
	case err != nil:
		return refusal(http.StatusBadRequest, "Problems parsing JSON")
	case len(sha) != 40 || x.repo.resolve(sha) == "":
		return refusal(http.StatusUnprocessableEntity, "No commit found for SHA: "+sha)
	case !slices.Contains([]string{"error", "failure", "pending", "success"}, status.State):
		return invalid(object{"resource": "Status", "code": "custom", "field": "state", "message": "state is not included in the list"})
	case utf8.RuneCountInString(status.Description) > 140:
		return invalid(object{"resource": "Status", "code": "custom", "field": "description", "message": "description is too long (maximum is 140 characters)"})
	}
	x.repo.setStatus(sha, status)
	return http.StatusCreated, status
}

func (r *Repo) setStatus(sha string, status Status) {
	same := func(s Status) bool { return strings.EqualFold(s.Context, status.Context) }
	r.statuses[sha] = append(slices.DeleteFunc(r.statuses[sha], same), status)
}

func (h *Hub) combinedStatus(x exchange) (int, any) {
	var all []object
	states := map[string]bool{}
	for _, s := range x.repo.statuses[x.PathValue("sha")] {
		all, states[s.State] = append(all, object{"context": s.Context, "state": s.State, "description": s.Description}), true
	}
	combined := "success"
	if states["failure"] || states["error"] {
		combined = "failure"
	} else if states["pending"] || len(all) == 0 {
		combined = "pending"
	}
	return http.StatusOK, object{"state": combined, "total_count": len(all), "statuses": h.paged(x, all)}
}

func (h *Hub) listCheckRuns(x exchange) (int, any) {
	var all []object
	seen := map[string]bool{}
	for _, run := range slices.Backward(x.repo.runs) {
		if run.sha != x.PathValue("sha") || seen[run.name] && x.FormValue("filter") != "all" {
			continue
		}
		seen[run.name] = true
		one := object{
			"id": run.id, "name": run.name, "head_sha": run.sha, "status": "in_progress", "conclusion": nil,
			"app": object{"slug": "github-actions"}, "output": object{"title": nil, "summary": nil, "text": nil},
			"html_url": fmt.Sprintf("%s/%s/actions/runs/1/job/%d", h.URL, x.repo.Name, run.id),
		}
		if run.conclusion != "" {
			one["status"], one["conclusion"] = "completed", run.conclusion
		}
		all = append(all, one)
	}
	return http.StatusOK, object{"total_count": len(all), "check_runs": h.paged(x, all)}
}

func (h *Hub) redirectToLog(x exchange) (int, any) {
	x.header.Set("Location", h.logs+"/"+x.PathValue("id"))
	return http.StatusFound, nil
}

// serveLog is the storage that a log's address leads to. It is somebody else's server, so a token is an error.
func (h *Hub) serveLog(w http.ResponseWriter, r *http.Request) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if r.Header.Get("Authorization") != "" {
		http.Error(w, "InvalidAuthenticationInfo", http.StatusBadRequest)
		return
	}
	for _, repo := range h.repos {
		for _, run := range repo.runs {
			if r.URL.Path == fmt.Sprint("/", run.id) {
				_, _ = io.WriteString(w, run.log)
				return
			}
		}
	}
	http.NotFound(w, r)
}
