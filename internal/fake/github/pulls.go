package github

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Pull is a pull request.
type Pull struct {
	Number           int
	URL, Title, Body string
	Branch, Base     string
	// Head follows the branch for as long as the pull request is open.
	Head string
	// State is open or closed. A merged one is closed.
	State  string
	Merged bool

	reviews []review
}

type review struct {
	id                 int64
	login, state, body string
	comments           []Comment
}

// Comment is a review's remark on one line.
type Comment struct {
	Path string
	Line int
	Body string
}

func (r *Repo) current(p *Pull) *Pull {
	if p.State == "open" {
		p.Head = cmp.Or(r.resolve("refs/heads/"+p.Branch), p.Head)
	}
	return p
}

// pullJSON leaves merged out of a list's items, as GitHub does.
func (r *Repo) pullJSON(p *Pull, whole bool) object {
	pull := object{
		"number": p.Number, "html_url": p.URL, "title": p.Title, "body": p.Body, "state": p.State, "user": object{"login": Login},
		"head": object{"ref": p.Branch, "sha": r.current(p).Head}, "base": object{"ref": p.Base},
	}
	if whole {
		pull["merged"] = p.Merged
	}
	return pull
}

func onPull(endpoint func(exchange, *Pull) (int, any)) func(exchange) (int, any) {
	return func(x exchange) (int, any) {
		if n, _ := strconv.Atoi(x.PathValue("n")); n >= 1 && n <= len(x.repo.pulls) {
			return endpoint(x, x.repo.pulls[n-1])
		}
		return notFound()
	}
}

// listPulls ignores a head that is given without its owner, as GitHub does.
func (h *Hub) listPulls(x exchange) (int, any) {
	state, base := cmp.Or(x.FormValue("state"), "open"), x.FormValue("base")
	_, branch, _ := strings.Cut(x.FormValue("head"), ":")
	var all []object
	for _, p := range slices.Backward(x.repo.pulls) {
		if (state == "all" || state == p.State) && cmp.Or(branch, p.Branch) == p.Branch && cmp.Or(base, p.Base) == p.Base {
			all = append(all, x.repo.pullJSON(p, false))
		}
	}
	return http.StatusOK, h.paged(x, all)
}

type pullInput struct{ Title, Body, Head, Base, State string }

func custom(message string) (int, any) {
	return invalid(object{"resource": "PullRequest", "code": "custom", "message": message})
}

// readPull returns a status of 0 for input that is in order.
func readPull(x exchange, in *pullInput) (int, any) {
	switch err := json.NewDecoder(x.Body).Decode(in); {
	case err != nil:
		return refusal(http.StatusBadRequest, "Problems parsing JSON")
	case strings.TrimSpace(in.Title) == "":
		return invalid(object{"resource": "Issue", "code": "missing_field", "field": "title"})
	case utf8.RuneCountInString(in.Title) > 256:
		return custom("title is too long (maximum is 256 characters)")
	case utf8.RuneCountInString(in.Body) > 65536:
		return custom("body is too long (maximum is 65536 characters)")
	}
	return 0, nil
}

func createPull(x exchange) (int, any) {
	var in pullInput
	if status, value := readPull(x, &in); status != 0 {
		return status, value
	}
	r := x.repo
	for field, branch := range map[string]string{"head": in.Head, "base": in.Base} {
		if r.resolve("refs/heads/"+branch) == "" {
			return invalid(object{"resource": "PullRequest", "code": "invalid", "field": field})
		}
	}
	if slices.ContainsFunc(r.pulls, func(p *Pull) bool { return p.State == "open" && p.Branch == in.Head && p.Base == in.Base }) {
		owner, _, _ := strings.Cut(r.Name, "/")
		return custom(fmt.Sprintf("A pull request already exists for %s:%s.", owner, in.Head))
	}
	if _, err := git(r.Dir, "merge-base", "--is-ancestor", in.Head, in.Base); err == nil {
		return custom(fmt.Sprintf("No commits between %s and %s", in.Base, in.Head))
	}
	p := &Pull{Number: len(r.pulls) + 1, Title: in.Title, Body: in.Body, Branch: in.Head, Base: in.Base, State: "open"}
	p.URL = fmt.Sprintf("%s/%s/pull/%d", r.hub.URL, r.Name, p.Number)
	r.pulls = append(r.pulls, p)
	return http.StatusCreated, r.pullJSON(p, true)
}

func editPull(x exchange, p *Pull) (int, any) {
	in := pullInput{Title: p.Title, Body: p.Body}
	if status, value := readPull(x, &in); status != 0 {
		return status, value
	}
	p.Title, p.Body, p.State = in.Title, in.Body, cmp.Or(in.State, x.repo.current(p).State)
	return http.StatusOK, x.repo.pullJSON(p, true)
}

func (h *Hub) listReviews(x exchange, p *Pull) (int, any) {
	var all []object
	for _, r := range p.reviews {
		all = append(all, object{
			"id": r.id, "state": r.state, "body": r.body, "user": object{"login": r.login}, "author_association": "COLLABORATOR",
			"html_url": fmt.Sprintf("%s#pullrequestreview-%d", p.URL, r.id),
		})
	}
	return http.StatusOK, h.paged(x, all)
}

func (h *Hub) listComments(x exchange, p *Pull) (int, any) {
	var all []object
	for _, r := range p.reviews {
		for _, c := range r.comments {
			all = append(all, object{"pull_request_review_id": r.id, "path": c.Path, "line": c.Line, "body": c.Body})
		}
	}
	return http.StatusOK, h.paged(x, all)
}
