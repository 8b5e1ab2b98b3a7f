package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	_ "github.com/mattn/go-sqlite3"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// fatalGit kills the gaffer process $VICTIM before or after its Nth git command
// that writes. A crash at a command that only reads leaves nothing new behind.
const fatalGit = `#!/bin/sh
case "$PPID $* " in
"$VICTIM "*" worktree list "*) ;;
"$VICTIM "*" worktree "* | "$VICTIM "*" update-ref "* | "$VICTIM "*" symbolic-ref "* | "$VICTIM "*" read-tree "* | \
"$VICTIM "*" write-tree "* | "$VICTIM "*" commit-tree "* | "$VICTIM "*" reset "* | "$VICTIM "*" merge "*)
	read -r left <"$FUSE"
	echo $((left - 1)) >"$FUSE"
	if [ "$left" = 1 ]; then
		[ "$MOMENT" = after ] && "$REAL_GIT" "$@"
		kill -KILL "$VICTIM"
		exit
	fi
esac
exec "$REAL_GIT" "$@"
`

// openMortalShop opens a shop whose recorded PATH starts with the folder in which crash puts its git.
func openMortalShop(t *testing.T) shop {
	s := openShop(t)
	signer := s
	signer.World = s.With("PATH=" + filepath.Join(s.Home, "fatal") + ":" + os.Getenv("PATH"))
	signer.configure("")
	return s
}

// crash runs a gaffer command that is killed at its nth write, and reports whether it got that far.
func (s shop) crash(t *testing.T, moment string, n int, command ...string) bool {
	t.Helper()
	git, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	bin := s.Folder(filepath.Join(s.Home, "fatal"))
	bin.Write("git", fatalGit)
	defer os.Remove(filepath.Join(bin.Path, "git"))
	bin.Write("fuse", fmt.Sprintln(n))
	w := s.With("REAL_GIT="+git, "MOMENT="+moment, "FUSE="+filepath.Join(bin.Path, "fuse"))
	out := w.Run(w.Command("sh", append([]string{"-c", `VICTIM=$$ exec "$@"`, "sh", rig.Gaffer(t)}, command...)...))
	if out.Code > 0 {
		t.Fatalf("%v: %s", command, out)
	}
	return out.Code < 0
}

func TestACrashAtAnyStepLosesAndRepeatsNothing(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	for _, story := range []struct{ moment, sprint string }{{"before", ""}, {"after", ""}, {"before", "current"}, {"after", "current"}} {
		t.Run(story.moment+" "+story.sprint, func(t *testing.T) {
			t.Parallel()
			s := openMortalShop(t)
			s.Door = s.CLI()
			s.planKeys("idle")
			crashes := map[string]int{}
			for n, more := 1, true; more; n++ {
				more = false
				crash := func(step string, command ...string) bool {
					died := s.crash(t, story.moment, n, command...)
					if died {
						crashes[step], more = n, true
					}
					return died
				}
				call := func(tool string, input args) bool {
					text, _ := json.Marshal(input)
					return crash(tool, "call", tool, string(text))
				}
				name := fmt.Sprint("file-", n)
				id := s.Call("enqueue_task", args{"title": name, "sprint": story.sprint}).Str("id")
				if !call("claim_task", args{"task": id}) {
					s.Call("update_task", args{"task": id, "action": "release"})
				}
				task := s.claim(args{"task": id})

				task.Write(name, "work\n")
				call("commit", args{"claim": task.claim, "message": name})
				s.commit(task)
				if left := task.Git("status", "--porcelain"); left != "" {
					t.Fatalf("after crash %d and a second commit, git status says %s", n, left)
				}
				s.review(task)

				s.moveMain("before-" + name)
				call("deliver", args{"claim": task.claim})
				s.Call("deliver", args{"claim": task.claim})

				s.moveMain("after-" + name)
				merge := id
				if story.sprint != "" {
					merge = "acme/shop/sprint-001"
				}
				crash("merge", "merge", merge)
				s.MustGaffer("merge", merge)

				s.Call("get_task", args{"task": id}).Want("state", "completed").Want("merged", "true")
				history := s.Call("get_task", args{"task": id, "show": "history"}).Str("history")
				commits := s.repo.Git("log", "--format=%s", "--grep=^"+name+"$", "main")
				if s.repo.Read(name) != "work\n" || commits != name || strings.Count(history, " delivered") != 1 {
					t.Fatalf("after crash %d, main has the commits %q, and the history is:\n%s", n, commits, history)
				}
			}
			if len(crashes) != 4 {
				t.Errorf("not every step crashed: %v", crashes)
			}
			s.repo.Git("fsck")
		})
	}
}

func TestACrashedFirstClaimLeavesNothingBehind(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	s.Call("enqueue_task", args{"title": "Cart"})
	n := 1
	for s.crash(t, "after", n, "call", "claim_task", `{"task": "T1"}`) {
		n++
	}
	worktrees := s.repo.Git("worktree", "list")
	if n < 4 || strings.Count(worktrees, "\n") != 1 || !strings.Contains(worktrees, "/T1 ") {
		t.Errorf("after %d crashes the worktrees are:\n%s", n-1, worktrees)
	}
	wantGit(t, s.repo, "main\ntask/T1-cart", "branch", "--format=%(refname:short)")
}

func TestACrashedTakeoverKeepsTheFiles(t *testing.T) {
	t.Parallel()
	s := openMortalShop(t)
	task := s.claim(args{"title": "Cart"})
	task.Write("draft", "half done\n")
	for n, died := 1, true; died; n++ {
		s.Call("update_task", args{"task": task.id, "claim": task.claim, "action": "release"})
		if died = s.crash(t, "after", n, "call", "claim_task", `{"task": "T1"}`); died {
			if task = s.claim(args{"task": task.id}); task.Read("draft") != "half done\n" {
				t.Fatalf("crash %d lost the draft", n)
			}
		}
	}
}

func TestKilledChecksFailAndTakeTheirCommandsAlong(t *testing.T) {
	t.Parallel()
	// The check's parent is the process that runs the checks.
	s := openShop(t, `if [ -e "$HOME/fatal" ]; then exec 9>"$HOME/fatal"; rm "$HOME/fatal"; sleep 600 & kill -KILL $PPID; wait; fi`)
	pipe := filepath.Join(s.Home, "fatal")
	s.Run(s.Command("mkfifo", pipe))
	ended := make(chan struct{})
	go func() {
		_, _ = os.ReadFile(pipe) // ends once no command holds the pipe
		close(ended)
	}()
	task := s.claim(args{"title": "Cart"})
	task.Write("cart", "1\n")
	s.Refused("commit", args{"claim": task.claim, "message": "Cart"}, "ended without a result")
	waitUntil(t, "the check's commands have ended", func() bool {
		select {
		case <-ended:
			return true
		default:
			return false
		}
	})
	s.commit(task)
}

func TestAnOlderGafferRefusesANewerDatabase(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.CLI().Call("use_client", nil)
	db, err := sql.Open("sqlite3", filepath.Join(w.GafferHome, "gaffer.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if _, err := db.ExecContext(t.Context(), "PRAGMA user_version = 999"); err != nil {
		t.Fatal(err)
	}
	w.CLI().Refused("use_client", nil, "a newer gaffer", "upgrade gaffer")
}
