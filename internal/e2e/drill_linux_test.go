package e2e

import (
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// drill makes one call again and again from the same start, each time with another fault.
type drill struct {
	shop
	t       *testing.T
	task    claimed
	command []string
	saved   string
	// rest is the gist of the shop without the call, done the gist with it, and finished all else that the call leaves.
	rest, done, finished string
}

func newDrill(t *testing.T, story string) *drill {
	d := &drill{shop: openMortalShop(t), t: t, saved: filepath.Join(t.TempDir(), "home")}
	_ = d.Door.(*rig.Session).MCP.Close()
	d.Door = d.CLI()
	if d.command = append([]string{rig.Gaffer(t)}, callCommand(faultStories[story](d))...); d.rest == "" {
		d.rest = d.gist()
	}
	d.mustRun("cp", "-a", d.Home, d.saved)
	if out := d.play(); out.Code != 0 {
		t.Fatalf("with no fault: %s", out)
	}
	d.done, d.finished = d.gist(), d.finish()
	d.rewind()
	return d
}

func (d *drill) mustRun(command ...string) {
	if out := d.Run(d.In("/").Command(command[0], command[1:]...)); out.Code != 0 {
		d.t.Fatalf("%v: %s", command, out)
	}
}

func (d *drill) rewind() {
	d.mustRun("sh", "-c", `rm -rf "$0" && cp -a "$1" "$0"`, d.Home, d.saved)
}

// play runs the call as the arguments of another command, and waits for its job too, which inherits descriptor 9.
func (d *drill) play(under ...string) rig.Output {
	command := slices.Concat(under, []string{"sh", "-c", `exec 8>&1; exit $("$@" 9>&1 >&8; echo $?)`, "sh"}, d.command)
	return d.Run(d.Command(command[0], command[1:]...))
}

// gist is what must change together or not at all: the tasks, the work on each branch, and the person's checkout.
func (d *drill) gist() (gist string) {
	d.withDatabase(d.t, func(db *sql.DB) {
		gist = sqlText(d.t, db, "SELECT id || title || state || (landed <> '') FROM tasks UNION ALL SELECT number || goal FROM sprints")
	})
	commits := strings.Split(d.repo.Git("log", "--format=%T %s", "--branches", "^main"), "\n")
	return fmt.Sprintln(gist, slices.Sorted(slices.Values(commits)), d.repo.Git("--no-optional-locks", "status", "--porcelain", "--branch"))
}

// finish is the rest of what a call has to get right by the time it is acknowledged.
func (d *drill) finish() (finish string) {
	d.withDatabase(d.t, func(db *sql.DB) {
		finish = sqlText(d.t, db, `SELECT task_id || kind FROM events WHERE kind IN ('planned', 'filed', 'committed', 'delivered')
			UNION ALL SELECT 'an intent' FROM intents UNION ALL SELECT user_version FROM pragma_user_version
			UNION ALL SELECT sum(length(sql)) FROM sqlite_schema`)
	})
	if d.task.id != "" {
		finish += d.task.Git("--no-optional-locks", "status", "--porcelain")
	}
	sprint, _ := os.ReadFile(filepath.Join(d.workspace.Path, "sprints", "CURRENT")) // some stories have none
	return fmt.Sprintln(finish, d.repo.Git("branch", "--format=%(refname) %(tree)"), strings.Count(string(sprint), "\n"))
}

// suffer tries each fault. The log says which is at hand.
func (d *drill) suffer(faults []stepFault) {
	met, stopped := 0, 0
	for i, fault := range faults {
		d.rewind()
		out, ok := fault.run()
		if !ok {
			d.t.Log(fault.name, "was not met")
			continue
		}
		if met++; out.Code != 0 {
			stopped++
		}
		d.t.Log(fault.name, "gives exit", out.Code)
		for _, problem := range d.judge(fault, out, i%4 == 0 || i%4 == 3) {
			d.t.Errorf("%s: %s\nThe call gave %s", fault.name, problem, out)
		}
	}
	if d.t.Logf("%d of %d faults were met, and %d stopped the call", met, len(faults), stopped); stopped == 0 {
		d.t.Error("no fault stopped the call")
	}
}

// judge wants a clear answer, all or nothing, and success once the fault is gone.
// Half of the time another call comes first, so that neither does the other's repairs.
func (d *drill) judge(fault stepFault, out rig.Output, lookFirst bool) (problems []string) {
	const killed = 128 + 9
	if out.Code != 0 && out.Code != killed && (out.Code != 1 || !regexp.MustCompile(fault.says).MatchString(out.Stderr)) {
		problems = append(problems, "the answer does not name the cause")
	}
	if out.Code != 0 && lookFirst {
		d.Call("status", nil)
		if gist := d.gist(); gist != d.rest && gist != d.done {
			problems = append(problems, "it is half done:\n"+gist)
		}
	}
	if out.Code != 0 {
		if again := d.play(); again.Code != 0 {
			return append(problems, "without the fault it gives "+again.String())
		}
	}
	if got, want := d.gist()+d.finish(), d.done+d.finished; got != want {
		return append(problems, fmt.Sprintf("it is acknowledged with\n%s\nand not\n%s", got, want))
	}
	d.wantSoundStores(d.t)
	d.wantNoWreckage(d.t)
	return problems
}
