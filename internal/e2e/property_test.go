package e2e

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// walkCheck fails on a broken file, on two files that each pass alone, and on
// a file that needs an ignored one. fileSet.sound says the same in Go.
const walkCheck = "test ! -e broken && ! { test -e oil && test -e water; } && { test ! -e needy || test -e help.local; }"

// fileSet is the files of a tree, each of one line.
type fileSet map[string]string

func (f fileSet) sound() bool {
	return f["broken"] == "" && f["needy"] == "" && (f["oil"] == "" || f["water"] == "")
}

// sighting is what a reviewer approved.
type sighting struct {
	before, after fileSet
	criterion     string
}

// onto returns base with the reviewed change, and nothing else.
func (r sighting) onto(base fileSet) fileSet {
	files := maps.Clone(base)
	for _, name := range slices.Concat(slices.Collect(maps.Keys(r.before)), slices.Collect(maps.Keys(r.after))) {
		if r.before[name] != r.after[name] {
			files[name] = r.after[name]
		}
	}
	maps.DeleteFunc(files, func(_, text string) bool { return text == "" })
	return files
}

// walk plays moves against gaffer, and judges each delivery by its own records.
type walk struct {
	shop
	t        *testing.T
	session  *rig.Session
	sprint   string
	target   string
	task     claimed
	approved *sighting

	edits, deliveries, refusals int
}

func TestNoSequenceDeliversAnUnprovenTree(t *testing.T) {
	t.Parallel()
	round := rapid.Custom(func(t *rapid.T) (moves []string) {
		moves = []string{rapid.SampledFrom([]string{"lean on an ignored file", "edit", "add oil", "break unseen"}).Draw(t, "work")}
		for _, step := range []string{"commit", "approve", "deliver"} {
			// Drawn through a permutation, since rapid favours the start of a list.
			shuffled := rapid.Permutation(slices.Sorted(maps.Keys(walkMoves))).Draw(t, "moves")
			moves = append(moves, shuffled[len(shuffled)-rapid.IntRange(0, 2).Draw(t, "count"):]...)
			moves = append(moves, step)
		}
		// The second attempt is only partly put right.
		return append(moves, "repair", "commit", rapid.SampledFrom([]string{"approve", "check"}).Draw(t, "review"), "deliver")
	})
	for seed := range rig.Sample(1, 4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			w := startWalk(t, seed%2 == 0)
			for _, moves := range rapid.SliceOfN(round, 10, 10).Example(seed) {
				for _, move := range moves {
					w.play(move)
				}
			}
			if t.Logf("%d deliveries, %d refusals", w.deliveries, w.refusals); w.deliveries < 5 || w.refusals < 5 {
				t.Error("the walk proves too little")
			}
		})
	}
}

var walkMoves = map[string]func(*walk){
	"edit":         func(w *walk) { w.write(w.task.Folder, "shared") },
	"break":        func(w *walk) { w.write(w.task.Folder, "broken") },
	"break unseen": func(w *walk) { w.write(w.task.Folder, "broken"); w.byHand(w.task.Folder) },
	"edit unseen":  func(w *walk) { w.write(w.task.Folder, "own-"+w.task.id); w.byHand(w.task.Folder) },
	"add oil":      func(w *walk) { w.write(w.task.Folder, "oil") },
	"lean on an ignored file": func(w *walk) {
		w.write(w.task.Folder, "needy")
		w.write(w.task.Folder, "help.local")
	},
	"commit by hand":    func(w *walk) { w.byHand(w.task.Folder) },
	"commit":            func(w *walk) { w.try("commit", args{"claim": w.task.claim, "message": "Work"}) },
	"checkpoint":        (*walk).checkpoint,
	"check":             func(w *walk) { w.try("run_gate", args{"gate": "checks", "task": w.task.id}) },
	"approve":           (*walk).approve,
	"block":             (*walk).block,
	"reword":            (*walk).reword,
	"deliver":           (*walk).deliver,
	"sync":              (*walk).sync,
	"move base":         func(w *walk) { w.moveBase(fmt.Sprint("theirs-", w.edits)) },
	"move base to jar":  func(w *walk) { w.moveBase("shared") },
	"move base to sour": func(w *walk) { w.moveBase("water") },
	"repair":            (*walk).repair,
	"restart":           (*walk).restart,
	"take over": func(w *walk) {
		w.Call("update_task", args{"task": w.task.id, "claim": w.task.claim, "action": "release"})
		w.task = w.claim(args{"task": w.task.id})
	},
}

func startWalk(t *testing.T, inSprint bool) *walk {
	w := &walk{shop: openShop(t, walkCheck), t: t, target: "main"}
	w.repo.Write(".gitignore", "*.local\n")
	w.repo.Commit("Ignore local files")
	w.restart()
	if inSprint {
		plan := w.Call("plan_sprint", args{"goal": "Walk", "tasks": []args{{"key": "idle", "title": "Stay pending"}}})
		w.sprint, w.target = plan.Str("sprint"), plan.Str("branch")
		w.repo.Git("switch", w.target)
	}
	w.nextTask()
	return w
}

func (w *walk) play(move string) {
	w.t.Log(w.task.id, move)
	before, deliveries := w.repo.Git("rev-parse", w.target), w.deliveries
	walkMoves[move](w)
	mayMove := strings.HasPrefix(move, "move base") || w.sprint != "" && w.deliveries > deliveries
	if !mayMove && w.repo.Git("rev-parse", w.target) != before {
		w.t.Fatalf("%s moved %s", move, w.target)
	}
}

func (w *walk) deliver() {
	base := w.filesAt(w.target)
	result := w.try("deliver", args{"claim": w.task.claim})
	if result.Refused {
		w.refusals++
		w.Call("get_task", args{"task": w.task.id, "show": "text"}).Want("state", "active")
		return
	}
	got := w.filesAt(result.Str("branch"))
	switch {
	case !got.sound():
		w.t.Fatalf("delivered a tree that fails its checks: %v", got)
	case w.approved == nil || w.approved.criterion != w.task.title:
		w.t.Fatalf("delivered %v with no approval of its criteria", got)
	case !maps.Equal(got, w.approved.onto(base)):
		w.t.Fatalf("delivered %v, but the review covers %v", got, w.approved.onto(base))
	}
	w.deliveries++
	w.nextTask()
}

func (w *walk) approve() {
	w.review(w.task)
	seen := fileSet{}
	entries, _ := os.ReadDir(w.task.Path)
	for _, entry := range entries {
		if name := entry.Name(); name != ".git" && name != "help.local" {
			seen[name] = strings.TrimSpace(w.task.Read(name))
		}
	}
	w.approved = &sighting{w.filesAt(w.task.Git("merge-base", "HEAD", w.target)), seen, w.task.title}
}

func (w *walk) block() {
	w.Call("run_gate", args{"gate": "qa", "task": w.task.id, "verdict": "blocked", "notes": "no"})
	w.approved = nil
}

func (w *walk) reword() {
	w.task.title += " more"
	w.Call("update_task", args{"task": w.task.id, "title": w.task.title})
}

func (w *walk) checkpoint() {
	w.try("commit", args{"claim": w.task.claim, "message": "Save", "checkpoint": true})
}

func (w *walk) sync() {
	if result := w.try("update_task", args{"task": w.task.id, "claim": w.task.claim, "action": "sync"}); result.Has("conflicts") {
		for _, name := range result.Strs("conflicts") {
			w.write(w.task.Folder, name)
		}
		w.checkpoint()
	}
}

// repair takes out whatever stops a delivery, so that the walk keeps reaching them.
func (w *walk) repair() {
	w.byHand(w.task.Folder)
	w.sync()
	for _, name := range []string{"broken", "needy", "oil", "water"} {
		_ = os.Remove(filepath.Join(w.task.Path, name))
	}
}

func (w *walk) restart() {
	if w.session != nil {
		_ = w.session.MCP.Close()
	}
	w.session = w.Stdio(rig.Client{})
	w.Door = w.session
}

func (w *walk) nextTask() {
	id := w.Call("enqueue_task", args{"title": "Step", "sprint": w.sprint}).Str("id")
	w.task, w.approved = w.claim(args{"task": id}), nil
	w.write(w.task.Folder, "own-"+id)
}

func (w *walk) moveBase(name string) {
	w.write(w.repo, name)
	w.byHand(w.repo)
}

func (w *walk) write(folder rig.Folder, name string) {
	w.edits++
	folder.Write(name, fmt.Sprintln("edit", w.edits))
}

func (w *walk) byHand(folder rig.Folder) {
	folder.Git("add", "--all")
	folder.Git("commit", "--allow-empty", "--message", "By hand")
}

func (w *walk) filesAt(commit string) fileSet {
	files := fileSet{}
	for line := range strings.Lines(w.repo.Git("grep", "-e", "", commit, "--")) {
		name, text, _ := strings.Cut(strings.TrimPrefix(strings.TrimSpace(line), commit+":"), ":")
		files[name] = text
	}
	return files
}

func (w *walk) try(tool string, input args) rig.Result {
	result, err := w.Try(tool, input)
	if err != nil {
		w.t.Fatal(err)
	}
	return result
}
