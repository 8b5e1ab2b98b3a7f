package e2e

import (
	"database/sql"
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAFailedStepDoesAllOrNothing(t *testing.T) {
	t.Parallel()
	for story, kind := range map[string]string{"commit": "git calls", "deliver in a sprint": "database writes", "plan": "kills at file writes", "migrate": "full disk"} {
		t.Run(story, func(t *testing.T) {
			t.Parallel()
			d := newDrill(t, story)
			faults := faultKinds[kind](d)
			rand.New(rand.NewPCG(1, 1)).Shuffle(len(faults), func(i, j int) { faults[i], faults[j] = faults[j], faults[i] })
			d.suffer(faults[:rig.Sample(3, 10)])
		})
	}
}

func TestSweepFaults(t *testing.T) {
	if !*long {
		t.Skip("needs -long")
	}
	t.Parallel()
	for _, story := range slices.Sorted(maps.Keys(faultStories)) {
		for _, kind := range slices.Sorted(maps.Keys(faultKinds)) {
			if story == "migrate" && kind == "git calls" {
				continue
			}
			t.Run(story+"/"+kind, func(t *testing.T) {
				t.Parallel()
				d := newDrill(t, story)
				d.suffer(faultKinds[kind](d))
			})
		}
	}
}

// faultStories each bring a shop to the brink of a call, and return that call.
var faultStories = map[string]func(*drill) (tool string, input args){
	"plan": func(*drill) (string, args) {
		return "plan_sprint", args{"goal": "Sell", "tasks": []args{{"key": "a", "title": "Cart"}, {"key": "b", "title": "Till", "depends_on": []string{"a"}}}}
	},
	"commit": func(d *drill) (string, args) {
		d.task = d.claim(args{"title": "Cart"})
		d.task.Write("cart", "1\n")
		return "commit", args{"claim": d.task.claim, "message": "Cart"}
	},
	"deliver alone": func(d *drill) (string, args) {
		task := d.claim(args{"title": "Cart"})
		d.prove(task, "cart")
		d.moveMain("theirs")
		return "deliver", args{"claim": task.claim}
	},
	"deliver in a sprint": (*drill).readyInSprint,
	"recover a delivery whose branch moved": func(d *drill) (string, args) {
		tool, input := d.readyInSprint()
		d.rest = d.gist()
		d.withGit(d.t, "merge", `"$git" "$@"; kill -KILL $PPID`, func() { d.Gaffer(callCommand(tool, input)...) })
		return tool, input
	},
	"recover a delivery that tore a checkout": func(d *drill) (string, args) {
		tool, input := d.readyInSprint()
		d.rest = d.gist()
		d.cutPower(d.t, "merge", "write", filepath.Join(d.repo.Path, "shop/cart"), callCommand(tool, input)...)
		return tool, input
	},
	"migrate": func(d *drill) (string, args) {
		d.planKeys("cart", "till")
		d.downgrade()
		return "list_tasks", args{}
	},
}

// readyInSprint proves a task whose sprint's branch the person has checked out.
func (d *drill) readyInSprint() (string, args) {
	d.repo.Git("switch", d.planKeys("cart").Str("branch"))
	task := d.claim(nil)
	task.Write("README.md", "# A shop with a cart\n")
	d.prove(task, "shop/cart")
	return "deliver", args{"claim": task.claim}
}

// downgrade moves the work into a database of the first format.
func (d *drill) downgrade() {
	path := filepath.Join(d.GafferHome, "gaffer.db")
	d.mustRun("mv", path, path+".new")
	d.withDatabase(d.t, func(db *sql.DB) {
		sqlText(d.t, db, "PRAGMA journal_mode = WAL")
		provider, err := goose.NewProvider(goose.DialectSQLite3, db, os.DirFS("../../state/migrations"))
		if err == nil {
			_, err = provider.UpTo(d.t.Context(), 1)
		}
		if err != nil {
			d.t.Fatal(err)
		}
		sqlText(d.t, db, "ATTACH ? AS new", path+".new")
		for _, table := range []string{"clients", "projects", "sprints", "tasks", "signatures", "signed_files", "events"} {
			columns := sqlText(d.t, db, "SELECT group_concat(name) FROM pragma_table_info(?, 'main')", table)
			sqlText(d.t, db, fmt.Sprintf("INSERT INTO main.%s SELECT %s FROM new.%[1]s", table, columns))
		}
		sqlText(d.t, db, "PRAGMA main.user_version = 1")
	})
	d.mustRun("rm", path+".new")
}
