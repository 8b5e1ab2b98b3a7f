package e2e

import (
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// planKeys opens a sprint with one task for each key, titled as the key.
func (s shop) planKeys(keys ...string) rig.Result {
	tasks := make([]args, len(keys))
	for i, key := range keys {
		tasks[i] = args{"key": key, "title": key}
	}
	return s.Call("plan_sprint", args{"goal": "Build " + strings.Join(keys, ", "), "tasks": tasks})
}

// prove writes one file, commits it and has it reviewed.
func (s shop) prove(task claimed, name string) {
	task.Write(name, task.title+"\n")
	s.commit(task)
	s.review(task)
}

// moveMain commits a file in the person's own checkout.
func (s shop) moveMain(name string) {
	s.repo.Write(name, "theirs\n")
	s.repo.Commit("Add " + name)
}

// retuned returns the shop behind a new server that has read this config.toml.
func (s shop) retuned(settings string) shop {
	s.Folder(s.GafferHome).Write("config.toml", settings+"\n")
	s.Door = s.Stdio(rig.Client{})
	return s
}

func (s shop) signGate(name string, task claimed) rig.Result {
	return s.Call("run_gate", args{"gate": name, "task": task.id, "verdict": "approved"})
}

func (s shop) mustDeliver(task claimed) rig.Result {
	return s.Call("deliver", args{"claim": task.claim})
}

func (s shop) cannotDeliver(task claimed, why ...string) {
	s.Refused("deliver", args{"claim": task.claim}, why...)
}

func (s shop) cannotCommit(task claimed, why ...string) {
	s.Refused("commit", args{"claim": task.claim, "message": task.title}, why...)
}

func wantFiles(t *testing.T, repo rig.Folder, commit string, want ...string) {
	t.Helper()
	got := strings.Split(strings.TrimSuffix(repo.Git("ls-tree", "-r", "-z", "--name-only", commit), "\x00"), "\x00")
	if !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Fatalf("%s has %q, want %q", commit, got, want)
	}
}

func wantGit(t *testing.T, folder rig.Folder, want string, command ...string) {
	t.Helper()
	if got := folder.Git(command...); got != want {
		t.Fatalf("git %v gives %q, want %q", command, got, want)
	}
}
