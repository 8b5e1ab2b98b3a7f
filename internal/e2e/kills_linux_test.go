package e2e

import (
	"database/sql"
	"fmt"
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestRandomKillsLoseAndRepeatNothing(t *testing.T) {
	t.Parallel()
	killAtRandom(t, rig.Sample(1, 2), rig.Sample(12, 30))
}

func TestSweepKills(t *testing.T) {
	if !*long {
		t.Skip("needs -long")
	}
	t.Parallel()
	killAtRandom(t, 20, 50)
}

// killAtRandom plays sprints in some worlds, and kills gaffer so many times in each.
func killAtRandom(t *testing.T, worlds, kills int) {
	tally := &killTally{usual: map[string]time.Duration{}, hits: map[string][2]int{}}
	t.Cleanup(func() { t.Log(tally) })
	for seed := range uint64(worlds) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			t.Parallel()
			o := &ordeal{t: t, shop: openShop(t), story: rand.New(rand.NewPCG(seed, 1)), heads: map[string]string{}, texts: map[string]string{}}
			o.killer = killer{t: t, tally: tally, dice: rand.New(rand.NewPCG(seed, 2)), left: kills}
			o.server = o.Door.(*rig.Session)
			o.Door = mortalDoor{o.Door, o}
			for n := 1; o.killer.left > 0; n++ {
				o.playSprint(n)
			}
			o.audit()
		})
	}
}

// ordeal is a shop whose gaffer keeps being killed, with a record of all that gaffer has acknowledged.
type ordeal struct {
	shop
	t      *testing.T
	story  *rand.Rand
	killer killer
	server *rig.Session

	// facts are true of the database, heads has a commit that each branch holds, and texts the content of documents.
	facts        []string
	heads, texts map[string]string
}

func (o *ordeal) playSprint(n int) {
	goal := fmt.Sprint("Sprint number ", n)
	plan := o.Call("plan_sprint", args{"goal": goal, "tasks": []args{
		{"key": "a", "title": fmt.Sprint("first-", n)},
		{"key": "b", "title": fmt.Sprint("second-", n), "depends_on": []string{"a"}},
		{"key": "c", "title": fmt.Sprint("third-", n)},
	}}).Want("branch", fmt.Sprintf("feat/sprint-%03d", n))
	o.promise("count(*) = 1 FROM sprints WHERE goal = '%s'", goal)
	o.wantInFile(plan.Str("file"), goal, plan.Str("tasks.2.id"))
	ids := plan.Strs("tasks.#.id")
	for _, id := range ids {
		o.promiseEvent(id, "filed", "= 1")
	}
	alone := o.Call("enqueue_task", args{"title": fmt.Sprint("alone-", n), "key": fmt.Sprint("alone-", n)}).Str("id")
	o.promiseEvent(alone, "filed", "= 1")
	o.promise("count(*) = 1 FROM tasks WHERE title = 'alone-%d'", n)
	o.Call("update_task", args{"task": ids[2], "action": "cancel", "note": "not needed"})
	o.promiseEvent(ids[2], "cancelled", "= 1")
	o.promiseEvent(ids[2], "note", "> 0")
	o.writeDocument("spec", goal)
	o.writeDocument("handoff", goal)

	if o.story.IntN(2) == 0 {
		o.repo.Git("switch", plan.Str("branch"))
	}
	first, second := o.begin(ids[0]), o.begin(alone)
	o.complete(first)
	o.complete(o.begin(ids[1]))
	o.repo.Git("switch", "main")
	if o.story.IntN(2) == 0 {
		o.moveMain(fmt.Sprint("theirs-", n))
		if o.story.IntN(2) == 0 {
			o.Call("update_task", args{"task": alone, "claim": second.claim, "action": "sync"})
		}
	}
	o.complete(second)
	o.merge(alone, alone)
	o.wantInFile(o.Call("close_sprint", args{"retro": "It went well."}).Str("file"), goal, "It went well.")
	o.promise("closed_at > 0 FROM sprints WHERE goal = '%s'", goal)
	o.merge(plan.Str("sprint"), ids[0], ids[1])
	for _, title := range []string{"first", "second", "alone"} {
		title = fmt.Sprint(title, "-", n)
		wantGit(o.t, o.repo, title, "log", "--format=%s", "--grep=^"+title+"$", "--branches")
		o.wantInFile(o.repo.Path+"/"+title+"/3", title)
	}
}

func (o *ordeal) writeDocument(kind, text string) {
	body := strings.Repeat(text+"\n", 2000)
	if kind == "spec" {
		clear(o.texts) // it replaces the last one
	}
	o.texts[o.Call("write_document", args{"kind": kind, "title": "Notes", "body": body}).Str("path")] = body
}

// begin claims a task and commits some files, sometimes under a second claim.
func (o *ordeal) begin(id string) claimed {
	task := o.take(id)
	for n := range 8 {
		task.Write(fmt.Sprint(task.title, "/", n), fmt.Sprintln(task.title, n))
	}
	if o.story.IntN(3) == 0 {
		o.Call("update_task", args{"task": id, "claim": task.claim, "action": "release"})
		task = o.take(id)
	}
	o.heads[task.branch] = o.commit(task).Str("sha")
	o.promiseEvent(id, "committed", "= 1")
	wantGit(o.t, task.Folder, "", "status", "--porcelain")
	return task
}

// take claims a task. If the answer is lost, status gives the claim back.
func (o *ordeal) take(id string) claimed {
	r, at := o.persist("claim_task", args{"task": id}), ""
	if r.Refused {
		if !strings.Contains(r.Text, "status gives the claim back") {
			o.t.Fatalf("the claim of %s was refused: %s", id, r.Text)
		}
		r, at = o.Call("status", nil), fmt.Sprintf("claims.#(task==%q).", id)
	}
	o.promise("count(*) = 1 FROM claims WHERE token = '%s'", r.Str(at+"claim"))
	title := o.server.Call("get_task", args{"task": id, "show": "text"}).Str("title")
	return claimed{Folder: o.Folder(r.Str(at + "worktree")), id: id, title: title, claim: r.Str(at + "claim"), branch: r.Str(at + "branch")}
}

func (o *ordeal) complete(task claimed) {
	o.Call("run_gate", args{"gate": "checks", "task": task.id, "force": true}).Want("status", "passed")
	o.review(task)
	o.promise("count(*) > 0 FROM signatures WHERE gate = 'qa' AND 'T' || task_id = '%s'", task.id)
	done := o.mustDeliver(task)
	o.heads[done.Str("branch")] = done.Str("sha")
	o.promiseEvent(task.id, "delivered", "= 1")
	o.promise("landed = '%s' AND state IN ('in_review', 'completed') FROM tasks WHERE 'T' || id = '%s'", done.Str("sha"), task.id)
}

func (o *ordeal) merge(id string, tasks ...string) {
	o.endure(func(run callRunner) bool {
		var output strings.Builder
		cmd := o.Command(rig.Gaffer(o.t), "merge", id)
		cmd.Stdout, cmd.Stderr = &output, &output
		if err := cmd.Start(); err != nil {
			o.t.Fatal(err)
		}
		run("merge", cmd.Process, func() bool { return cmd.Wait() == nil })
		if cmd.ProcessState.ExitCode() > 0 {
			o.t.Fatalf("gaffer merge %s: %s", id, &output)
		}
		return !cmd.ProcessState.Success()
	})
	o.heads["main"] = o.repo.Git("rev-parse", "main")
	for _, task := range tasks {
		o.promise("merged_at > 0 AND state = 'completed' FROM tasks WHERE 'T' || id = '%s'", task)
	}
}

// mortalDoor makes each call until it is answered.
type mortalDoor struct {
	rig.Door
	o *ordeal
}

func (d mortalDoor) Call(tool string, input args) rig.Result {
	result := d.o.persist(tool, input)
	if result.Refused {
		d.o.t.Fatalf("%s %v was refused: %s", tool, input, result.Text)
	}
	return result
}

func (o *ordeal) persist(tool string, input args) (result rig.Result) {
	o.endure(func(run callRunner) bool {
		var err error
		killed := run(tool, o.server.Process, func() bool { result, err = o.server.Try(tool, input); return err == nil })
		if killed {
			_ = o.server.MCP.Close()
			o.server = o.Stdio(rig.Client{})
		} else if err != nil {
			o.t.Fatal(err)
		}
		return err != nil
	})
	return result
}

// endure makes a call until no kill interrupts it, and audits after each that does. Mostly the next call
// is the same one, racing whatever outlived the kill. Otherwise it is status, and the repeat may be killed too.
func (o *ordeal) endure(interrupted func(run callRunner) bool) {
	if !interrupted(o.killer.strike) {
		return
	}
	if o.killer.tookChildren && o.killer.dice.IntN(2) == 0 {
		o.server.Call("status", nil)
		o.audit()
		o.endure(interrupted)
	} else {
		interrupted(o.killer.spare)
		o.audit()
	}
	o.wantNoWreckage(o.t)
}

func (o *ordeal) promise(format string, values ...any) {
	o.facts = append(o.facts, "SELECT "+fmt.Sprintf(format, values...))
}

func (o *ordeal) promiseEvent(id, kind, times string) {
	o.promise("count(*) %s FROM events WHERE project_id = 1 AND task_id = %s AND kind = '%s'", times, id[1:], kind)
}

func (o *ordeal) audit() {
	o.wantSoundStores(o.t)
	o.withDatabase(o.t, func(db *sql.DB) {
		for _, fact := range o.facts {
			if holds, _ := strconv.ParseBool(sqlText(o.t, db, fact)); !holds {
				o.t.Fatalf("this was acknowledged, and is not so: %s", fact)
			}
		}
	})
	refs := o.repo.Git("show-ref", "--heads") + "\n"
	for branch, commit := range o.heads {
		if !strings.Contains(refs, commit+" refs/heads/"+branch+"\n") {
			wantGit(o.t, o.repo, "", "rev-list", branch+".."+commit)
		}
	}
	for path, text := range o.texts {
		o.wantInFile(path, text)
	}
}

func (o *ordeal) wantInFile(path string, parts ...string) {
	text := o.Folder("/").Read(path)
	for _, part := range parts {
		if !strings.Contains(text, part) {
			o.t.Fatalf("%s lacks %.80q", path, part)
		}
	}
}
