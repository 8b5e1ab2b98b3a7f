package github

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Repo is a repository on a hub. Its methods are what people and CI do there.
// Those that take a number act on that pull request, and on its head of the moment.
type Repo struct {
	// Name is owner/name.
	Name string
	// Dir is the bare repository, and URL is the same over HTTP, which needs the token.
	Dir, URL string

	hub      *Hub
	main     string
	pulls    []*Pull
	statuses map[string][]Status
	runs     []checkRun
	access   map[string]string
}

// Status is a commit status.
type Status struct {
	Context     string `json:"context"`
	State       string `json:"state"`
	Description string `json:"description"`
}

type checkRun struct {
	id                         int64
	sha, name, conclusion, log string
}

// Reviewer has write access to every repository.
const Reviewer = "reviewer"

// Host makes a repository from a checkout's current branch, and makes its folder that checkout's origin.
func (h *Hub) Host(name, checkout string) *Repo {
	h.t.Helper()
	r := &Repo{
		Name: name, Dir: filepath.Join(h.dir, name+".git"), URL: h.URL + "/" + name + ".git", hub: h,
		main: h.git(checkout, "branch", "--show-current"), statuses: map[string][]Status{}, access: map[string]string{Reviewer: "write"},
	}
	h.git(h.dir, "init", "--quiet", "--bare", "--initial-branch="+r.main, r.Dir)
	h.git(checkout, "remote", "add", "origin", r.Dir)
	h.git(checkout, "push", "--quiet", "origin", r.main)
	h.mu.Lock()
	defer h.mu.Unlock()
	h.repos[strings.ToLower(name)] = r
	return r
}

// Git runs a git command in the bare repository, and returns its output.
func (r *Repo) Git(args ...string) string { return r.hub.git(r.Dir, args...) }

// Pulls returns the pull requests, oldest first.
func (r *Repo) Pulls() (pulls []Pull) {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	for _, p := range r.pulls {
		pulls = append(pulls, *r.current(p))
	}
	return pulls
}

// Statuses returns the latest status of each context on a commit.
func (r *Repo) Statuses(commit string) []Status {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	return slices.Clone(r.statuses[commit])
}

// Grant gives a user a permission: admin, write, read or none.
func (r *Repo) Grant(login, permission string) {
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	r.access[login] = permission
}

// change alters a pull request, then sends the webhook event of that name.
func (r *Repo) change(number int, event string, do func(*Pull)) {
	r.hub.t.Helper()
	defer r.hub.notify(event, r)
	r.hub.mu.Lock()
	defer r.hub.mu.Unlock()
	if number < 1 || number > len(r.pulls) {
		r.hub.t.Fatalf("%s has no pull request %d", r.Name, number)
	}
	do(r.current(r.pulls[number-1]))
}

// Check reports a job of GitHub Actions. Its conclusion is success, failure and so on, or empty while it runs.
func (r *Repo) Check(number int, name, conclusion, log string) {
	r.change(number, "check_run", func(p *Pull) { r.runs = append(r.runs, checkRun{r.hub.nextID(), p.Head, name, conclusion, log}) })
}

// Post reports a commit status, as an outside CI service does.
func (r *Repo) Post(number int, status Status) {
	r.change(number, "status", func(p *Pull) { r.setStatus(p.Head, status) })
}

// Review submits a review, whose state is CHANGES_REQUESTED, APPROVED or COMMENTED.
func (r *Repo) Review(number int, login, state, body string, comments ...Comment) {
	r.change(number, "pull_request_review", func(p *Pull) { p.reviews = append(p.reviews, review{r.hub.nextID(), login, state, body, comments}) })
}

// Edit gives a pull request another title and body.
func (r *Repo) Edit(number int, title, body string) {
	r.change(number, "pull_request", func(p *Pull) { p.Title, p.Body = title, body })
}

// Close closes a pull request without a merge.
func (r *Repo) Close(number int) {
	r.change(number, "pull_request", func(p *Pull) { p.State = "closed" })
}

// Reopen undoes Close.
func (r *Repo) Reopen(number int) {
	r.change(number, "pull_request", func(p *Pull) { p.State = "open" })
}

// Merge merges a pull request by merge, squash or rebase, and deletes its branch.
func (r *Repo) Merge(number int, method string) {
	r.change(number, "pull_request", func(p *Pull) {
		r.inClone(p.Base, func(_ string, git func(...string)) {
			message := fmt.Sprintf("%s (#%d)", p.Title, p.Number)
			switch method {
			case "merge":
				git("merge", "--no-ff", "-m", message, p.Head)
			case "squash":
				git("merge", "--squash", p.Head)
				git("commit", "-m", message)
			case "rebase":
				git("rebase", "--force-rebase", p.Base, p.Head)
			default:
				r.hub.t.Fatalf("there is no merge method %q", method)
			}
			git("push", "origin", fmt.Sprintf("%s:refs/pull/%d/head", p.Head, p.Number), "HEAD:"+p.Base, ":"+p.Branch)
		})
		p.State, p.Merged = "closed", true
	})
}

// Commit sets one file on a branch, as a person does in the browser.
func (r *Repo) Commit(branch, name, text string) {
	defer r.hub.notify("push", r)
	r.inClone(branch, func(dir string, git func(...string)) {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			r.hub.t.Fatalf("%v", err)
		}
		git("add", name)
		git("commit", "-m", "Update "+name)
		git("push", "origin", branch)
	})
}
