package git_test

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestASquashIsRecognisedUpToTheLimit(t *testing.T) {
	t.Parallel()
	rig.Broad(t)
	rig.UnderCaps(t, func(t *testing.T) {
		for past := range 2 {
			folder := rig.New(t).Repo("shop")
			edit := func(top, bottom string) string {
				folder.Write("cart", top+"\na\nb\nc\n"+bottom+"\n")
				folder.Commit("Edit the cart")
				return folder.Git("rev-parse", "HEAD")
			}
			base := edit("old", "")
			work := edit("new", "")
			folder.Git("reset", "--hard", base)
			for n := range limit.SquashEdits + past - 1 {
				edit("old", fmt.Sprint(n))
			}
			edit("new", "squashed")
			tip := edit("newer", "squashed")
			if merged, err := (git.Repo{Dir: folder.Path}).Includes(t.Context(), tip, work); merged != (past == 0) || err != nil {
				t.Errorf("%d past the limit, the work counts as merged: %t, %v", past, merged, err)
			}
		}
	})
}

func TestTheEndOfAComplaintIsKept(t *testing.T) {
	t.Parallel()
	rig.UnderCaps(t, func(t *testing.T) {
		for size, start := range map[int]string{limit.Complaint: "<x", limit.Complaint + 1: "xx"} {
			w := rig.New(t)
			w.Folder(w.Home).Write("git", fmt.Sprintf("#!/bin/sh\n{ printf '<'; head -c %d /dev/zero | tr '\\0' x; printf '>'; } >&2; exit 1", size-2))
			_, err := git.Repo{Dir: w.Home, Env: []string{"PATH=" + w.Home + ":" + os.Getenv("PATH")}}.Tree(t.Context(), "main")
			failure, ok := errors.AsType[*git.Error](err)
			if !ok || len(failure.Stderr) != limit.Complaint || !strings.HasPrefix(failure.Stderr, start) || !strings.HasSuffix(failure.Stderr, ">") {
				t.Errorf("of %d bytes, it kept %.40v", size, err)
			}
		}
	})
}
