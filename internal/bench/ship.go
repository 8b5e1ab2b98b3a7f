package main

import (
	"fmt"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// measureShip takes a task a round from claim to delivery in a small repository
// whose check is `true`. Plain git, which proves nothing, takes the like steps.
func measureShip(b *bench) table {
	w := b.studio()
	job := &job{world: w, door: w.Stdio(rig.Client{})}
	repo := w.Repo("plain")
	branch := func(n int) string { return fmt.Sprint("page-", n) }
	worktree := func(n int) rig.Folder { return w.Folder(filepath.Join(w.Home, branch(n))) }

	const file, claim, gitClaim, commit, gitCommit, review, deliver, gitDeliver = 0, 1, 2, 3, 4, 5, 6, 7
	times := b.interleave([]probe{
		file:     timed(job.file),
		claim:    timed(job.claim),
		gitClaim: timed(func(n int) { repo.Git("worktree", "add", "-b", branch(n), worktree(n).Path) }),
		commit:   timed(job.commit),
		gitCommit: timed(func(n int) {
			writePage(worktree(n), n)
			worktree(n).Commit(title(n))
		}),
		review:     timed(job.review),
		deliver:    timed(job.deliver),
		gitDeliver: timed(func(n int) { repo.Git("merge", "--no-ff", "--no-edit", branch(n)) }),
	}...)

	row := func(name string, gaffer, git int) []string {
		return []string{name, millis(times[gaffer]), millis(times[git]), ratio(times[gaffer], times[git])}
	}
	return table{
		{"Step", "gaffer", "plain git", "ratio"},
		row("claim (`git worktree add`)", claim, gitClaim),
		row("commit (`git add`, `git commit`)", commit, gitCommit),
		row("deliver (`git merge`)", deliver, gitDeliver),
	}
}

// A job is the nth task on its way through gaffer, a step at a time.
type job struct {
	world *rig.World
	door  rig.Door

	task, token string
	worktree    rig.Folder
}

func (j *job) file(n int) { j.task = j.door.Call("enqueue_task", newTask(n)).Str("id") }

func (j *job) claim(int) {
	claimed := j.door.Call("claim_task", rig.Args{"task": j.task})
	j.token, j.worktree = claimed.Str("claim"), j.world.Folder(claimed.Str("worktree"))
}

func (j *job) commit(n int) {
	writePage(j.worktree, n)
	j.door.Call("commit", rig.Args{"claim": j.token, "message": title(n)}).Str("sha")
}

func (j *job) review(int) { j.door.Call("run_gate", approval(j.task)).Want("status", "passed") }

func approval(task string) rig.Args {
	return rig.Args{
		"gate": "qa", "task": task, "verdict": "approved",
		"criteria": []rig.Args{{"criterion": criterion, "met": true, "evidence": "The commit adds the page."}},
	}
}

func (j *job) deliver(int) {
	j.door.Call("deliver", rig.Args{"claim": j.token}).Want("state", "in_review")
}

func writePage(worktree rig.Folder, n int) {
	worktree.Write(fmt.Sprintf("page-%d.md", n), fmt.Sprintf("# Page %d\n", n))
}
