package e2e

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/github"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// hosted is a shop whose origin is on a fake GitHub. Its door is gaffer call, and
// all is due at once, so each command has sent and polled by the time it ends.
type hosted struct {
	shop
	t      *testing.T
	hub    *github.Hub
	origin *github.Repo
}

// openHosted opens one, with any settings that are to differ from the hub's.
func openHosted(t *testing.T, settings ...string) hosted {
	t.Parallel()
	h := hosted{t: t, hub: github.New(t)}
	h.World = rig.New(t).With(h.hub.Env()...).With(settings...)
	h.setTimes(`poll = "1ms"`)
	h.Door, h.repo = h.CLI(), h.Repo("shop")
	h.origin = h.hub.Host("acme-inc/shop", h.repo.Path)
	h.workspace = h.Folder(h.Onboard(h.Door, "acme/shop", h.repo, "test ! -e broken").Str("workspace"))
	return h
}

func (h hosted) setTimes(lines ...string) {
	h.Folder(h.GafferHome).Write("config.toml", strings.Join(lines, "\n"))
}

// with returns the shop as a process with other settings sees it.
func (h hosted) with(settings ...string) hosted {
	h.World = h.With(settings...)
	h.Door = h.CLI()
	return h
}

// ship delivers a new stand-alone task that writes one file.
func (h hosted) ship(title string) claimed {
	task := h.claim(args{"title": title})
	h.finish(task, task.id+".txt", title)
	return task
}

// sync has gaffer send and poll, and returns what it says is left.
func (h hosted) sync(flags ...string) string {
	return h.MustGaffer(append([]string{"outbox"}, flags...)...)
}

func (h hosted) task(id string) rig.Result { return h.Call("get_task", args{"task": id}) }

// notes returns the text of a task's notes.
func (h hosted) notes(id string) []string {
	if task := h.task(id); task.Has("notes") {
		return task.Strs("notes.#.what")
	}
	return nil
}

// onlyPull returns the one pull request that there must be.
func (h hosted) onlyPull() github.Pull {
	h.t.Helper()
	pulls := h.origin.Pulls()
	if len(pulls) != 1 {
		h.t.Fatalf("there are %d pull requests, want 1; the outbox says: %s", len(pulls), h.sync())
	}
	return pulls[0]
}

func (h hosted) wantBranches(want ...string) {
	h.t.Helper()
	if got := strings.Fields(h.origin.Git("for-each-ref", "--format=%(refname:short)", "refs/heads", "refs/tags")); !slices.Equal(got, want) {
		h.t.Fatalf("GitHub has %v, want %v", got, want)
	}
}

func (h hosted) says(text string, wants ...string) {
	h.t.Helper()
	for _, want := range wants {
		if !strings.Contains(text, want) {
			h.t.Fatalf("%q is missing from: %s", want, text)
		}
	}
}

func (h hosted) omits(text string, unwanted ...string) {
	h.t.Helper()
	for _, word := range unwanted {
		if strings.Contains(text, word) {
			h.t.Fatalf("%q is in: %s", word, text)
		}
	}
}

func (h hosted) status() string { return h.Call("status", nil).Text }

// await waits for what a running gaffer does in the background.
func (h hosted) await(what string, done func() bool) {
	h.t.Helper()
	if !comesTrue(time.Minute, done) {
		h.t.Fatalf("gave up waiting for %s", what)
	}
}
