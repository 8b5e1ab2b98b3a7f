package e2e

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// Each phase's prompt opens with a word of its own, which picks its script.
const (
	goalPlanner  = "Break"
	goalReviewer = "Judge"
	taskPlanner  = "Plan"
	taskExecutor = "Carry"
	taskReviewer = "Review"
)

// withModel returns the world with the real Claude Code CLI pointed at a scripted model.
func withModel(w *rig.World, model *fake.Model) *rig.World {
	return w.With("ANTHROPIC_BASE_URL="+model.URL, "ANTHROPIC_API_KEY="+fake.APIKey, "CLAUDE_CODE_MAX_RETRIES=1")
}

func answerWith(form args) fake.Step { return fake.Call("StructuredOutput", form) }

// approving answers a review, meeting whichever of the criteria the job has.
func approving(criteria ...string) fake.Step {
	return fake.Then(func(c fake.Conversation) fake.Step {
		var answers []args
		for _, criterion := range criteria {
			if strings.Contains(c.Prompts(), criterion) {
				answers = append(answers, args{"criterion": criterion, "met": true, "evidence": "ran it"})
			}
		}
		return answerWith(args{"verdict": "approved", "notes": "fine", "criteria": answers})
	})
}

// parts says how some phases are played by fake agents. The rest are played [diligently].
type parts map[string]func(*fake.Run)

// diligently plays any phase well. Each task adds a file named after it.
func diligently(r *fake.Run) {
	switch r.Phase() {
	case goalPlanner:
		r.Finish("", args{"checks": []string{"test ! -e broken"}, "tasks": []args{{"title": "Build it"}}})
	case goalReviewer:
		r.Finish("", args{"score": 97, "findings": "none"})
	case taskPlanner:
		r.Finish("", args{"plan": "add a file"})
	case taskExecutor:
		r.Write(r.Job("task").Str+".txt", r.Job("title").Str+"\n")
		r.Finish("Added a file.", nil)
	case taskReviewer:
		judge(r, "approved", "fine")
	}
}

func judge(r *fake.Run, verdict, notes string) {
	var answers []args
	for _, criterion := range r.Job("criteria").Array() {
		answers = append(answers, args{"criterion": criterion.Str, "met": verdict == "approved", "evidence": "tried it"})
	}
	r.Finish("", args{"verdict": verdict, "notes": notes, "criteria": answers})
}

// atFirst plays a phase's first launches in turn, and later ones diligently.
func atFirst(plays ...func(*fake.Run)) func(*fake.Run) {
	var launches atomic.Int32
	return func(r *fake.Run) {
		if n := int(launches.Add(1)); n <= len(plays) {
			plays[n-1](r)
		} else {
			diligently(r)
		}
	}
}

func costing(dollars float64) func(*fake.Run) {
	return func(r *fake.Run) { r.Spend(dollars); diligently(r) }
}

// night is a world with unattended work. Whatever it leaves running is stopped when the test ends.
type night struct {
	shop
	*fake.Agents
	t *testing.T
}

// emptyNight has fake agents and no project. The settings follow [unattended] in config.toml.
func emptyNight(t *testing.T, settings string, played parts) night {
	t.Helper()
	agents := fake.NewAgents(t, func(r *fake.Run) {
		if play := played[r.Phase()]; play != nil {
			play(r)
		} else {
			diligently(r)
		}
	})
	n := nightIn(t, rig.New(t).With("GAFFER_CLAUDE_BIN="+rig.Build(t, "./internal/fake/agent"), "ANTHROPIC_BASE_URL="+agents.Address), settings)
	n.Agents = agents
	return n
}

func nightIn(t *testing.T, w *rig.World, settings string) night {
	t.Helper()
	if !strings.Contains(settings, "retry_delay") {
		settings = "retry_delay = '10ms'\n" + settings
	}
	w.Folder(w.GafferHome).Write("config.toml", "[unattended]\n"+settings+"\n")
	t.Cleanup(func() { w.Gaffer("stop") })
	return night{shop: shop{World: w, Door: w.Stdio(rig.Client{})}, t: t}
}

// openNight is [emptyNight] with the project of [openShop].
func openNight(t *testing.T, settings string, played parts) night {
	t.Helper()
	return emptyNight(t, settings, played).onboard("acme/shop", "test ! -e broken")
}

// onboard adds a project, and returns the night with that project's folders.
func (n night) onboard(project string, checks ...string) night {
	n.t.Helper()
	n.repo = n.Repo(filepath.Base(project))
	n.workspace = n.Folder(n.Onboard(n.Door, project, n.repo, checks...).Str("workspace"))
	return n
}

// queue files an unattended task, by default in acme/shop.
func (n night) queue(title string, more ...args) (id string) {
	n.t.Helper()
	request := args{"project": "acme/shop", "title": title, "unattended": true}
	for _, extra := range more {
		maps.Copy(request, extra)
	}
	return n.Call("enqueue_task", request).Str("id")
}

func (n night) startWorkers(workers int) {
	n.t.Helper()
	n.Call("control_queue", args{"action": "start", "workers": workers})
}

// background starts a gaffer command, and returns a function that signals it and waits for its end.
func (n night) background(cmd *exec.Cmd) (end func(os.Signal)) {
	n.t.Helper()
	if err := cmd.Start(); err != nil {
		n.t.Fatal(err)
	}
	end = func(signal os.Signal) { _, _ = cmd.Process.Signal(signal), cmd.Wait() }
	n.t.Cleanup(func() { end(syscall.SIGTERM) })
	return end
}

func (n night) serveWorkers(workers string) (end func(os.Signal)) {
	n.t.Helper()
	return n.background(n.Command(rig.Gaffer(n.t), "serve", "--addr", "127.0.0.1:0", "--workers", workers))
}

func (n night) until(what string, happened func() bool) {
	n.t.Helper()
	if !comesTrue(3*time.Minute, happened) {
		n.t.Fatalf("waited in vain for %s:\n%s", what, n.MustGaffer("logs"))
	}
}

// settles waits until the workers are done with a task, and requires the state that they leave it in.
func (n night) settles(id, state string) (task rig.Result) {
	n.t.Helper()
	n.until(id+" to be "+state, func() bool {
		task = n.Call("get_task", args{"task": id})
		return task.Str("state") != "pending" && task.Str("state") != "active"
	})
	if task.Str("state") != state {
		n.t.Fatalf("%s is not %s: %s\n%s", id, state, task.Text, n.MustGaffer("logs"))
	}
	return task
}

func (n night) launched(phase string, count int) *fake.Run {
	n.t.Helper()
	n.until("a launch of "+phase, func() bool { return len(n.Runs(phase)) >= count })
	return n.Runs(phase)[count-1]
}

func (n night) wantLaunches(phase string, want int) {
	n.t.Helper()
	if got := len(n.Runs(phase)); got != want {
		n.t.Errorf("%d agents were launched for %q, want %d:\n%s", got, phase, want, n.MustGaffer("logs"))
	}
}

// paused waits until acme/shop's work is paused, and returns the reason.
func (n night) paused() (reason string) {
	n.t.Helper()
	n.until("a pause", func() bool {
		if status := n.Call("status", args{"project": "acme/shop"}); status.Has("unattended.paused") {
			reason = status.Str("unattended.paused")
		}
		return reason != ""
	})
	return reason
}

func (n night) says(text string, wanted ...string) {
	n.t.Helper()
	for _, want := range wanted {
		if !strings.Contains(text, want) {
			n.t.Errorf("no %q in:\n%s", want, text)
		}
	}
}

// leftovers returns the command lines of the processes that work among the projects' worktrees.
func (n night) leftovers() (left []string) {
	processes, _ := filepath.Glob("/proc/[0-9]*")
	for _, process := range processes {
		if dir, _ := os.Readlink(process + "/cwd"); strings.HasPrefix(dir, n.SourceRoot) {
			line, _ := os.ReadFile(process + "/cmdline")
			left = append(left, string(line))
		}
	}
	return left
}
