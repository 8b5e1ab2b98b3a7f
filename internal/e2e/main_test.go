// Package e2e tests gaffer through the doors that its users use.
package e2e

import (
	"flag"
	"os"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

var long = flag.Bool("long", false, "run the whole of each sweep, and not a sample")

type args = rig.Args

// shop is a new world with the private project acme/shop, ready for its first claim.
type shop struct {
	*rig.World
	rig.Door
	repo, workspace rig.Folder
}

// openShop opens a shop over stdio. With no checks given, its one check fails
// while there is a file named broken.
func openShop(t rig.T, checks ...string) shop {
	t.Helper()
	if len(checks) == 0 {
		checks = []string{"test ! -e broken"}
	}
	w := rig.New(t)
	s := shop{World: w, Door: w.Stdio(rig.Client{}), repo: w.Repo("shop")}
	s.workspace = w.Folder(w.Onboard(s.Door, "acme/shop", s.repo, checks...).Str("workspace"))
	return s
}

// claimed is a task that has been claimed.
type claimed struct {
	rig.Folder
	id, title, claim, branch string
}

func (s shop) claim(request args) claimed {
	r := s.Call("claim_task", request)
	return claimed{
		Folder: s.Folder(r.Str("worktree")),
		id:     r.Str("task.id"), title: r.Str("task.title"), claim: r.Str("claim"), branch: r.Str("branch"),
	}
}

func (s shop) commit(task claimed) rig.Result {
	return s.Call("commit", args{"claim": task.claim, "message": task.title})
}

// review signs qa for a task that has no criteria but its title.
func (s shop) review(task claimed) rig.Result {
	return s.Call("run_gate", args{"gate": "qa", "task": task.id, "verdict": "approved", "criteria": []args{
		{"criterion": task.title, "met": true, "evidence": "tried it"},
	}})
}

// finish writes one file, then commits, reviews and delivers the task.
func (s shop) finish(task claimed, name, text string) rig.Result {
	task.Write(name, text)
	s.commit(task)
	s.review(task)
	return s.Call("deliver", args{"claim": task.claim})
}

// configure adds to gaffer.toml, and has the person sign it.
func (s shop) configure(tables string) {
	s.workspace.Write("gaffer.toml", s.workspace.Read("gaffer.toml")+"\n"+tables+"\n")
	s.MustGaffer("approve", "acme/shop", "brief", "--yes")
}
