package main

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// A commit takes a good part of a second here, and a checkout several and much disk, so they get fewer rounds.
const commitRounds, checkoutRounds = 11, 3

// measureScale takes one-line changes through repositories of many files,
// beside plain git in worktrees of the same repository.
func measureScale(b *bench) table {
	result := table{{"Files", "Step", "gaffer", "plain git", "ratio"}}
	for _, files := range b.files {
		for _, row := range b.atScale(files) {
			result = append(result, append([]string{fmt.Sprint(files)}, row...))
		}
	}
	return result
}

func (b *bench) atScale(files int) table {
	w := rig.New(b)
	repo := bigRepo(b, w, files)
	w.Onboard(w.CLI(), project, repo, "true")
	job := &job{world: w, door: w.Stdio(rig.Client{})}
	plain := w.Folder(filepath.Join(w.Home, "plain"))
	untimed := func(work func(int)) probe { return func(n int) time.Duration { work(n); return 0 } }

	few := *b
	few.rounds = min(b.rounds, checkoutRounds)
	claims := few.interleave(
		untimed(func(n int) {
			for _, used := range []string{job.worktree.Path, plain.Path} {
				_ = os.RemoveAll(used) // there is none in the first round
			}
			job.file(n)
		}),
		timed(job.claim),
		timed(func(n int) { repo.Git("worktree", "add", "--force", "-b", fmt.Sprint("plain-", n), plain.Path, "main") }),
	)

	// git distrusts the times of files that are as new as its index, and reads them all until a second has passed.
	time.Sleep(time.Second)
	edit := func(worktree rig.Folder, n int) { worktree.Write(fileName(0), fmt.Sprintln(title(n))) }
	commit := func(door rig.Door, n int) {
		door.Call("commit", rig.Args{"claim": job.token, "message": title(n)}).Str("sha")
	}
	checked := func(n int) {
		edit(job.worktree, n)
		job.door.Call("run_gate", rig.Args{"gate": "checks", "task": job.task}).Want("status", "passed")
		edit(plain, n)
	}
	few.rounds = min(b.rounds, commitRounds)
	commits := few.interleave(untimed(checked), timed(func(n int) { commit(job.door, n) }), timed(func(n int) { plain.Commit(title(n)) }))

	checked(b.rounds + 1)
	memory := b.peak(w, "gaffer", "call", "commit", fmt.Sprintf(`{"claim": %q, "message": "Edit"}`, job.token))
	gitMemory := b.peak(w.In(plain.Path), "sh", "-c", "git add -A && git commit -m Edit")

	// The first delivery makes gaffer's own checkout. The second shows what each later one costs.
	job.review(0)
	job.deliver(0)
	job.door.Call("update_task", rig.Args{"task": job.task, "action": "reopen"})
	job.claim(0)
	time.Sleep(time.Second)
	edit(job.worktree, -1)
	commit(job.door, -1)
	job.review(0)
	began := time.Now()
	delivery := timed(job.deliver)(0)
	written := b.writtenSince(filepath.Join(filepath.Dir(job.worktree.Path), "checks"), began)

	return table{
		{"claim (`git worktree add`)", millis(claims[1]), millis(claims[2]), ratio(claims[1], claims[2])},
		{"commit, checks passed (`git add -A`, `git commit`)", millis(commits[1]), millis(commits[2]), ratio(commits[1], commits[2])},
		{"commit's largest process", megabytes(memory), megabytes(gitMemory), ratio(memory, gitMemory)},
		{fmt.Sprintf("deliver, files written: %d (`git worktree add`)", written), millis(delivery), millis(claims[2]), ratio(delivery, claims[2])},
	}
}

func fileName(n int) string { return fmt.Sprintf("part-%d/unit-%d/file-%d.txt", n/2500, n/50, n) }

// bigRepo makes a packed repository, as a clone is. Its own checkout stays empty of the files, which no step reads.
func bigRepo(b *bench, w *rig.World, files int) rig.Folder {
	repo := w.Repo("big")
	repo.Git("switch", "--detach")
	repo.Git("config", "gc.auto", "0")
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Test <test@example.com> 1 +0000\ndata 4\nFill\nfrom refs/heads/main^0\n")
	for n := range files {
		text := strings.Repeat(fmt.Sprintln("a line of file", n), 20)
		fmt.Fprintf(&stream, "M 100644 inline %s\ndata %d\n%s", fileName(n), len(text), text)
	}
	command := w.In(repo.Path).Command("git", "fast-import", "--quiet")
	command.Stdin = strings.NewReader(stream.String())
	if out := w.Run(command); out.Code != 0 {
		b.Fatalf("git fast-import: %s", out)
	}
	return repo
}

// peak runs a program and returns the most memory that it or any one of its children had, in bytes.
func (b *bench) peak(w *rig.World, args ...string) int64 {
	// By way of GNU time, which is small: a child starts with the peak of the process that forked it.
	out := w.Run(w.Command("time", append([]string{"--format=%M"}, args...)...))
	kibibytes, err := strconv.ParseInt(strings.TrimSpace(out.Stderr), 10, 64)
	if out.Code != 0 || err != nil {
		b.Fatalf("%s under GNU time: %s", args[0], out)
	}
	return kibibytes * 1024
}

func (b *bench) writtenSince(dir string, since time.Time) (files int) {
	err := filepath.Walk(dir, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() && info.ModTime().After(since) {
			files++
		}
		return err
	})
	b.must(err)
	return files
}
