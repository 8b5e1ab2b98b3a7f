package github

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cgi"
	"os"
	"os/exec"
	"strings"
)

// git runs with none of the user's settings.
func git(dir string, args ...string) (string, error) {
	cmd := exec.Command("git", append([]string{"-c", "user.name=GitHub", "-c", "user.email=noreply@example.com"}, args...)...)
	cmd.Dir, cmd.Env = dir, []string{"PATH=" + os.Getenv("PATH"), "GIT_CONFIG_NOSYSTEM=1"}
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("git %s: %w: %s", args, err, out)
	}
	return strings.TrimSpace(string(out)), err
}

func (h *Hub) git(dir string, args ...string) string {
	h.t.Helper()
	out, err := git(dir, args...)
	if err != nil {
		h.t.Fatalf("%v", err)
	}
	return out
}

// resolve returns the commit that a name stands for, or nothing.
func (r *Repo) resolve(name string) string {
	commit, _ := git(r.Dir, "rev-parse", "--quiet", "--verify", name+"^{commit}")
	return commit
}

// serveGit is git over HTTP. Every repository is private.
func (h *Hub) serveGit(w http.ResponseWriter, r *http.Request) {
	if _, password, _ := r.BasicAuth(); password != Token {
		w.Header().Set("WWW-Authenticate", `Basic realm="GitHub"`)
		http.Error(w, "Invalid username or token.", http.StatusUnauthorized)
		return
	}
	program, err := exec.LookPath("git")
	if err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	r.TransferEncoding = nil // CGI takes no chunks; the injector has read them all
	(&cgi.Handler{
		Path: program, Args: []string{"http-backend"}, Stderr: io.Discard,
		Env: []string{"GIT_PROJECT_ROOT=" + h.dir, "GIT_HTTP_EXPORT_ALL=1", "REMOTE_USER=" + Login},
	}).ServeHTTP(w, r)
}

// inClone runs do in a checkout of the repository that is then thrown away.
func (r *Repo) inClone(branch string, do func(dir string, git func(...string))) {
	r.hub.t.Helper()
	dir, err := os.MkdirTemp(r.hub.dir, ".clone-")
	if err != nil {
		r.hub.t.Fatalf("%v", err)
	}
	defer os.RemoveAll(dir)
	r.hub.git(dir, "clone", "--quiet", "--branch", branch, r.Dir, ".")
	do(dir, func(args ...string) { r.hub.git(dir, args...) })
}
