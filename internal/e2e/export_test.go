package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// asImported applies the documented differences between a client's rows and those that an import makes of them.
func asImported(tables map[string][]storedRow) map[string][]storedRow {
	delete(tables, "port_ranges")
	tables["events"] = slices.DeleteFunc(tables["events"], func(row storedRow) bool { return row["kind"] == "imported" })
	for table, rows := range tables {
		for _, row := range rows {
			for _, column := range []string{"token", "holder", "process", "runner", "settled"} {
				delete(row, column)
			}
			if table == "signatures" && row["gate"] == "brief" {
				row["gate"] = "brief (imported)"
			}
		}
	}
	return tables
}

// addGlobex gives a home another client, with a delivered task.
func addGlobex(w *rig.World) {
	other := shop{World: w, Door: w.CLI(), repo: w.Repo("globex-site")}
	w.Onboard(other.Door, "globex/site", other.repo, "echo globex")
	other.Call("plan_sprint", args{"project": "globex/site", "goal": "Globex goal", "tasks": []args{{"key": "a", "title": "Globex plans"}}})
	other.finish(other.claim(args{"project": "globex/site"}), "page", "page\n")
	w.Folder(w.GafferHome).Write("secrets/clients/globex.env", "GITHUB_TOKEN=made-up-value\n")
}

func TestImportGivesBackEveryRowAndFileOfOneClient(t *testing.T) {
	t.Parallel()
	s, open := engagedShop(t)
	rows, files := asImported(everyRow(t, s.World)), everyFile(t, s.World)
	addGlobex(s.World)
	s.Folder(s.GafferHome).Write("secrets/clients/acme.env", "GITHUB_TOKEN=made-up-value\n")
	s.workspace.Write(".env", "KEY=made-up-value\n")
	orFatal(t, os.Symlink("../globex", filepath.Join(s.GafferHome, "clients", "acme", "peek")))
	path := filepath.Join(s.Home, "acme.tar.gz")
	wantText(t, s.MustGaffer("export", "Acme", path), "shop/.env", "acme/peek")

	w := rig.New(t)
	wantExit(t, w.With("CLAUDECODE=1").Gaffer("import", path), 1, "is for a person")
	wantText(t, w.MustGaffer("import", path), "acme/shop is on "+s.repo.Path, "gaffer approve")
	wantSame(t, "rows", rows, asImported(everyRow(t, w)))
	wantSame(t, "files", files, everyFile(t, w))
	wantExit(t, w.Gaffer("import", path), 1, "there is a client acme already")

	// Nothing runs on the word of another home, and the person is shown the commands in full.
	w.CLI().Refused("run_gate", args{"gate": "checks"}, "brief")
	w.CLI().Refused("commit", args{"claim": open.claim, "message": "Go on"})
	wantText(t, w.MustGaffer("approve", "acme/shop", "brief", "--yes"), "test ! -e broken")
	w.CLI().Call("run_gate", args{"gate": "checks"}).Want("status", "passed")

	// A refusal that names the other client does not carry that name into an export.
	open.Write("draft", "as we did for globex\n")
	s.cannotCommit(open, "draft")
	// Nor does a token that somebody pasted.
	s.Call("update_task", args{"task": open.id, "claim": open.claim, "note": "try made-up-value"})
	s.Folder(s.GafferHome).Write("runs/run-1.jsonl", "it printed made-up-value\n")
	s.MustGaffer("export", "acme", path+"2")
	for name, text := range unpacked(t, path+"2") {
		for _, private := range []string{"globex", "made-up-value", open.claim} {
			if strings.Contains(strings.ToLower(name+text), strings.ToLower(private)) {
				t.Errorf("%s holds %q:\n%s", name, private, text)
			}
		}
	}
}

func TestImportBesideAClientWithTheSameIDs(t *testing.T) {
	t.Parallel()
	s, _ := engagedShop(t)
	path := filepath.Join(s.Home, "acme.tar.gz")
	s.MustGaffer("export", "acme", path)
	w := rig.New(t)
	addGlobex(w)
	theirRows, theirFiles := everyRow(t, w), everyFile(t, w)

	exported := unpacked(t, path)
	edit := func(name, old, now string) map[string]string {
		wantText(t, exported[name], old)
		return map[string]string{name: strings.Replace(exported[name], old, now, 1)}
	}
	for why, changes := range map[string]map[string]string{
		"none of the exported tasks": edit("records/dependencies.jsonl", `"needs_id":2`, `"needs_id":9`),
		"are not acme's":             edit("records/projects.jsonl", `"client":"acme"`, `"client":"globex"`),
		"cannot be a project's name": edit("records/projects.jsonl", `"name":"shop"`, `"name":"../../globex"`),
		"place of a repository":      edit("records/projects.jsonl", s.repo.Path, w.GafferHome+"/clients/acme"),
		`no column "GATE"`:           edit("records/signatures.jsonl", `"gate":"brief"`, `"GATE":"brief"`),
		"project_id is not INTEGER":  edit("records/signatures.jsonl", `"project_id":1`, `"project_id":"1"`),
		"a branch or a commit":       edit("records/tasks.jsonl", `"base":"`, `"base":"--stat `),
		"upgrade gaffer":             {"gaffer.json": `{"kind":"export","client":"acme","format":999}`},
		"has no place":               {"workspace/peek": "-> ../globex"},
	} {
		wantExit(t, w.Gaffer("import", repacked(t, path, changes)), 1, why)
	}
	wantSame(t, "rows after refusals", theirRows, everyRow(t, w))
	wantSame(t, "files after refusals", theirFiles, everyFile(t, w))

	wantText(t, w.MustGaffer("import", path), "each is 1 higher")
	want, mine := asImported(everyRow(t, s.World)), everyRow(t, w)
	for table, rows := range theirRows {
		wantSame(t, "the other client's "+table, rows, mine[table][:len(rows)])
		mine[table] = mine[table][len(rows):]
	}
	raise := strings.NewReplacer("T1", "T2", "T2", "T3", "T3", "T4")
	want["sprints"][0]["document"] = raise.Replace(want["sprints"][0]["document"].(string))
	want["remotes"][0]["entity"] = "T3"
	for table, rows := range want {
		for _, row := range rows {
			for column, value := range row {
				from := map[string]string{"id": table, "needs_id": "tasks", "fix_id": "tasks"}[column]
				if kind, ok := strings.CutSuffix(column, "_id"); ok && from == "" {
					from = kind + "s"
				}
				if id, ok := value.(int64); ok && id != 0 {
					row[column] = id + int64(len(theirRows[from]))
				}
			}
		}
	}
	wantSame(t, "rows", want, asImported(mine))

	files := maps.Clone(theirFiles)
	for name, text := range everyFile(t, s.World) {
		if strings.HasSuffix(name, "sprints/sprint-001.md") {
			text = raise.Replace(text)
		}
		if before, after, ok := strings.Cut(name, "job-"); ok {
			name = before + "job-" + string(after[0]+byte(len(theirRows["jobs"]))) + after[1:]
		}
		files[name] = text
	}
	wantSame(t, "files", files, everyFile(t, w))

	w.MustGaffer("approve", "acme/shop", "brief", "--yes")
	wantText(t, w.CLI().Call("get_task", args{"task": "T4"}).Text, "it depends on T3")
	w.CLI().Call("list_tasks", args{"project": "acme/shop", "query": "pay"}).Want("tasks.0.id", "T3")
	w.CLI().Call("enqueue_task", args{"project": "globex/site", "title": "More"}).Want("id", "T5")
}

func TestAnImportedClientKeepsItsLinearProject(t *testing.T) {
	t.Parallel()
	s := newLinearShop(t, neverPoll)
	s.With(s.Env()...).CLI().Call("enqueue_task", args{"title": "Before"})
	s.With(s.Env()...).MustGaffer("outbox")
	s.Await("Before", "Todo")
	path := filepath.Join(s.Home, "acme.tar.gz")
	s.MustGaffer("export", "acme", path)

	w := rig.New(t)
	addGlobex(w)
	w.MustGaffer("import", path)
	w.MustGaffer("approve", "acme/shop", "brief", "--yes")
	w.Folder(w.GafferHome).Write("secrets/clients/acme.env", strings.Join(s.Env(), "\n"))
	w = w.With(s.Env()...)
	w.CLI().Call("enqueue_task", args{"project": "acme/shop", "title": "After"})
	w.MustGaffer("outbox")
	s.Await("After", "Todo")
	s.wantSame("projects", s.Projects(), "[acme/shop]")
}
