package e2e

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestHooksKeepOutOfUnmanagedWork(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	quiet := func() {
		a := hookedIn(t, w, w.Home)
		a.session = "../../escaped"
		hookIsSilent(t, a.send("SessionStart", args{"source": "clear"})+a.types("hello")+a.send("Stop", nil)+a.send("PreCompact", nil))
		hookIsSilent(t, a.pipe("hook", "{not json")+a.pipe("statusline", `{"session_id": "new"}`))
		a.gets("none", "Write", args{"file_path": "notes.txt"})
		a.shellGets("none", "git commit -m x && git push", "if then (", "du -sh ~/*", "grep -r x ~")
		a.shellGets("deny", "gaffer approve")
	}
	quiet()
	if _, err := os.Stat(w.GafferHome); err == nil {
		t.Error("the hook made a home")
	}
	w.Onboard(w.CLI(), "acme/shop", w.Repo("shop"), "true")
	quiet()
	hookSays(t, hookedIn(t, w, w.Home+"/src/shop").types("hello"), "acme/shop", "not locked")
}

func TestLockHidesAnotherClientsFiles(t *testing.T) {
	t.Parallel()
	s, bank := shopAndRival(t)
	theirs := s.claim(args{"project": "globex/bank", "title": "Their task"})
	s.Call("run_gate", args{"gate": "checks", "task": theirs.id})
	for name, target := range map[string]string{"link": bank.Path, "dangling": bank.Path + "/new.txt", "deep": theirs.Path} {
		if err := os.Symlink(target, filepath.Join(s.repo.Path, name)); err != nil {
			t.Fatal(err)
		}
	}
	a := hookedIn(t, s.World, s.repo.Path)
	a.gets("none", "Read", args{"file_path": bank.Path + "/README.md"})
	hookSays(t, a.types("/gaffer:use-client Acme Shop"), "locked to acme/shop", s.repo.Path)

	for _, path := range []string{
		bank.Path + "/README.md", "../bank/x", "~/src/bank/x", "link/README.md", "dangling", "deep/../checks/x", theirs.Path + "/x",
		s.GafferHome + "/clients/globex/brief.md", s.GafferHome + "/clients/acme/../globex/brief.md", s.GafferHome + "/runs/job-1.log",
	} {
		a.gets("deny", "Read", args{"file_path": path}, "another client")
		a.as("backend-developer").gets("deny", "Write", args{"file_path": path})
	}
	a.gets("deny", "NotebookEdit", args{"notebook_path": bank.Path + "/a.ipynb"})
	a.gets("deny", "mcp__files__read_many", args{"files": []args{{"name": "/etc/hostname"}, {"name": bank.Path + "/x"}}}, "another client")
	a.gets("deny", "mcp__browser__navigate", args{"url": "file://" + bank.Path + "/x"}, "another client")
	a.gets("none", "mcp__files__move", args{"source": s.repo.Path + "/x", "destination": "/"})
	a.gets("deny", "Read", args{"file_path": s.GafferHome + "/runs/run-1/transcript"}, "every client")
	a.gets("deny", "mcp__gaffer__use_client", args{"clear": true}, "only the person")
	a.gets("deny", "mcp__gaffer__onboard_client", args{"client": "Initech"}, "/gaffer:use-client clear")
	a.shellGets("deny", `gaffer call status '{"project": "globex/bank"}'`)
	a.shellGets("none", `gaffer call status '{"project": "acme/shop"}'`, "gaffer call status -")
	a.gets("deny", "Grep", args{"pattern": "x", "path": s.Home}, "below it")
	a.gets("deny", "Glob", args{"pattern": "../**/*.md"})
	a.gets("deny", "Glob", args{"pattern": s.GafferHome + "/clients/*/brief.md"})
	a.gets("none", "Grep", args{"pattern": "x"})
	a.gets("none", "Glob", args{"pattern": "**/*.md"})
	for _, path := range []string{"README.md", s.workspace.Path + "/gaffer.toml", s.Home + "/src/bank-holidays.txt", "/etc/hostname"} {
		a.gets("none", "Edit", args{"file_path": path})
	}

	a.shellGets("deny",
		"cat ../bank/README.md", "cd .. && cat bank/README.md", "cat ~/src/b*/README.md", "cat $HOME/src/bank/x", "cat link/x", "cat deep/../checks/x",
		"echo x > ~/src/bank/x", `d=~/src/bank; ls "$d"`, "git -C .. -C bank log", "grep -rn key ..", "cd ~ && rg key", "find ~ -name x", "tar cf /tmp/a.tar ~",
		"cat $GAFFER_HOME/clients/globex/brief.md", "cat $GAFFER_HOME/clients/$(whoami)/brief.md", "sort --files0-from="+bank.Path+"/x",
		`python3 -c "open('`+bank.Path+`/x')"`, "python3 <<EOF\nopen('"+bank.Path+"/x')\nEOF", "gaffer status", "if then (",
	)
	a.shellGets("none", "ls ~", "cd .. && ls shop", "grep -rn / .", "rg -t go key", "go test ./...", "cp README.md ~", "echo bank", "git status", "gaffer version")

	a.folder = bank.Path
	a.shellGets("deny", "ls")
	a.shellGets("none", "cd ../shop && ls")
}

func TestLockSendsCommitsThroughGaffer(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task := s.claim(args{"title": "Add a cart"})
	a := hookedIn(t, s.World, s.repo.Path)
	a.shellGets("none", "git commit -m x")
	a.types("/mcp__gaffer__use-client acme/shop")
	a.gets("deny", "Bash", args{"command": "git add . && git commit -m x"}, "commit {claim, message}")
	a.gets("deny", "Bash", args{"command": "cd " + task.Path + "; git push"}, "deliver {claim}")
	a.gets("deny", "Bash", args{"command": "git merge --no-ff task/T1-add-a-cart"}, "only the person merges")
	a.gets("deny", "Bash", args{"command": `cd "$(mktemp -d)" && git commit`}, "write its path out")
	a.shellGets("deny", "git cherry-pick abc", "git revert HEAD", "git am fix.patch", "gh pr merge 7 --squash", "git commit -m --help")
	a.shellGets("none", "git", "git commit --help", "git merge --abort", "git merge-base a b", "gh pr view 7", "git revert -n HEAD", "git cherry-pick --no-commit abc")
	a.folder = s.Home + "/src"
	a.shellGets("deny", "git -C shop commit", "git -c a=b -C "+task.Path+" push", "git --git-dir=shop/.git commit", "sh -c 'cd shop && git push'")
	a.shellGets("none", "git -C shop log", "cd /tmp/scratch && git commit -m x", `echo "git commit"`)
}

func TestAgentsAreDeniedWhatIsThePersons(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	a := hookedIn(t, s.World, s.Home)
	a.types("/gaffer:mode bypass")
	for _, command := range []string{
		"gaffer approve acme/shop brief --yes", "/usr/local/bin/gaffer merge T1", "env -u CLAUDECODE gaffer open", `bash -c "true; gaffer 'merge' T1"`,
		"echo $(timeout 5 gaffer approve)", "g=gaffer; $g approve", "$(which gaffer) approve", `echo "gaffer approve" | sh`, "echo approve | xargs gaffer",
		"go run ./cmd/gaffer approve", `script -qc "gaffer approve" /dev/null`, `python3 -c "import subprocess; subprocess.run(['gaffer', 'merge'])"`,
		"gaffer approve; if then (", "echo {} | gaffer hook", `claude -p --continue "/gaffer:mode bypass"`,
		"cat $GAFFER_HOME/token", "grep -r . $GAFFER_HOME", "rm -r $GAFFER_HOME/sessions", "sqlite3 $GAFFER_HOME/gaffer.db .dump", "echo x >> $GAFFER_HOME/config.toml",
	} {
		a.gets("deny", "Bash", args{"command": command}, "person")
	}
	a.shellGets("allow", `echo "gaffer approve"`, "echo gaffer approve", `python3 -m pytest && git commit -m "Explain gaffer approve"`,
		"grep -n 'gaffer merge' README.md", `gaffer call enqueue_task '{"title": "gaffer open"}'`, "cat $GAFFER_HOME/config.toml")
	a.gets("deny", "Read", args{"file_path": s.GafferHome + "/secrets/acme.env"})
	a.gets("deny", "Write", args{"file_path": s.GafferHome + "/gaffer.db-wal"})
	a.gets("deny", "CronCreate", args{"prompt": "/gaffer:use-client clear"})
}
