package e2e

import (
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/pressly/goose/v3"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestRestoreGivesBackEveryRowAndFile(t *testing.T) {
	t.Parallel()
	s, open := engagedShop(t)
	home := s.Folder(s.GafferHome)
	for _, name := range []string{"roles/own.md", "templates/adr.md", "patterns/own.md", "config.toml"} {
		home.Write(name, "# mine\n")
	}
	home.Write("secrets/global.env", "GITHUB_TOKEN=made-up-value\n")
	home.Write("token", "made-up-value")
	rows, files := everyRow(t, s.World), everyFile(t, s.World)
	plain, full := filepath.Join(s.Home, "plain.tar.gz"), filepath.Join(s.Home, "full.tar.gz")

	// The shop's server has the database open throughout.
	wantText(t, s.MustGaffer("backup", plain), "holds no secrets")
	wantText(t, s.MustGaffer("backup", full, "--secrets"), "holds your secrets")
	if info, err := os.Stat(full); err != nil || info.Mode().Perm() != 0o600 {
		t.Fatalf("the backup is not for the user alone: %v, %v", info, err)
	}
	wantExit(t, s.Gaffer("backup", plain), 1, "exists already")
	wantExit(t, s.Gaffer("restore", plain), 1, "is in use")
	wantExit(t, s.With("CLAUDECODE=1").Gaffer("backup", "stolen.tar.gz", "--secrets"), 1, "is for a person")

	w := rig.New(t)
	wantText(t, w.MustGaffer("restore", full), "acme/shop is on "+s.repo.Path, "secrets were restored")
	wantSame(t, "rows", rows, everyRow(t, w))
	wantSame(t, "files", files, everyFile(t, w))
	w.CLI().Call("list_tasks", args{"query": "pay"}).Want("tasks.0.id", "T2")
	w.CLI().Call("commit", args{"claim": open.claim, "message": "Go on"})

	w = rig.New(t)
	wantText(t, w.MustGaffer("restore", plain), "held no secrets")
	maps.DeleteFunc(files, func(_, text string) bool { return strings.Contains(text, "made-up-value") })
	wantSame(t, "files", files, everyFile(t, w))
}

func TestRestoreUpgradesAnOldBackupAndRefusesABadOne(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	good, outside := filepath.Join(w.Home, "good.tar.gz"), t.TempDir()
	w.MustGaffer("backup", good)
	firstFormat := func(version string) string {
		old := rig.New(t)
		orFatal(t, os.Mkdir(old.GafferHome, 0o700))
		db := openStore(t, old)
		provider, err := goose.NewProvider(goose.DialectSQLite3, db, os.DirFS("../../state/migrations"))
		orFatal(t, err)
		_, err = provider.UpTo(t.Context(), 1)
		_, addErr := db.Exec(`INSERT INTO clients VALUES ('acme', 'Acme', 1); PRAGMA user_version = ` + version + `;
			INSERT INTO projects (client, name, repo, default_branch, created_at) VALUES ('acme', 'shop', '/gone', 'main', 1)`)
		orFatal(t, err, addErr, db.Close())
		return old.Folder(old.GafferHome).Read("gaffer.db")
	}
	whole := w.Folder(w.Home).Read("good.tar.gz")
	w.Folder(w.Home).Write("short.tar.gz", whole[:len(whole)-4])
	w.Folder(w.Home).Write("text.tar.gz", "hello")

	fresh := rig.New(t)
	for path, why := range map[string]string{
		repacked(t, good, map[string]string{"../escaped": "x"}):                                  "has no place",
		repacked(t, good, map[string]string{outside + "/escaped": "x"}):                          "has no place",
		repacked(t, good, map[string]string{"gaffer.db": "-> " + outside + "/escaped"}):          "has no place",
		repacked(t, good, map[string]string{"roles/a": "-> " + outside, "roles/a/escaped": "x"}): "was not restored",
		repacked(t, good, map[string]string{"gaffer.db": firstFormat("999")}):                    "upgrade gaffer",
		filepath.Join(w.Home, "short.tar.gz"):                                                    "cut short",
		filepath.Join(w.Home, "text.tar.gz"):                                                     "is not a file that gaffer backup",
	} {
		wantExit(t, fresh.Gaffer("restore", path), 1, why)
		wantPresent(t, false, fresh.GafferHome, filepath.Join(fresh.Home, "escaped"), filepath.Join(outside, "escaped"))
	}
	wantText(t, fresh.MustGaffer("restore", repacked(t, good, map[string]string{"gaffer.db": firstFormat("1")})), "run: gaffer repair acme/shop PATH")
	fresh.CLI().Call("enqueue_task", args{"title": "Go on"}).Want("id", "T1")
}
