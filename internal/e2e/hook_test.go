package e2e

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// hookedAgent stands in for Claude Code: it sends one agent's events to `gaffer hook`.
type hookedAgent struct {
	t                    *testing.T
	world                *rig.World
	session, folder      string
	subagent, agentsType string
}

// hookedIn starts a conversation whose window is the test's own process.
func hookedIn(t *testing.T, w *rig.World, folder string) hookedAgent {
	a := hookedAgent{t: t, world: w.With(fmt.Sprint("CLAUDE_PID=", os.Getpid())), session: rand.Text(), folder: folder}
	a.send("SessionStart", args{"source": "startup"})
	return a
}

func (a hookedAgent) as(role string) hookedAgent {
	a.subagent, a.agentsType = rand.Text(), "gaffer:"+role
	return a
}

func (a hookedAgent) pipe(command, input string) string {
	a.t.Helper()
	cmd := a.world.Command(rig.Gaffer(a.t), command)
	cmd.Stdin = strings.NewReader(input)
	out := a.world.Run(cmd)
	if out.Code != 0 {
		a.t.Fatalf("gaffer %s: %s", command, out)
	}
	return out.Stdout
}

func (a hookedAgent) send(event string, fields args) string {
	a.t.Helper()
	all := args{"hook_event_name": event, "session_id": a.session, "cwd": a.folder, "agent_id": a.subagent, "agent_type": a.agentsType}
	maps.Copy(all, fields)
	input, _ := json.Marshal(all)
	return a.pipe("hook", string(input))
}

func (a hookedAgent) types(prompt string) string {
	a.t.Helper()
	return a.send("UserPromptSubmit", args{"prompt": prompt})
}

// gets fails the test unless the hook's decision is want: deny, allow or none.
func (a hookedAgent) gets(want, tool string, input args, reasons ...string) {
	a.t.Helper()
	out := a.send("PreToolUse", args{"tool_name": tool, "tool_input": input, "tool_use_id": rand.Text()})
	if got := cmp.Or(gjson.Get(out, "hookSpecificOutput.permissionDecision").String(), "none"); got != want {
		a.t.Errorf("%s %v: the decision is %s, want %s\n%s", tool, input, got, want, out)
	}
	hookSays(a.t, out, reasons...)
}

func (a hookedAgent) shellGets(want string, commands ...string) {
	a.t.Helper()
	for _, command := range commands {
		a.gets(want, "Bash", args{"command": command})
	}
}

// calls makes a tool call as Claude Code does: first the hook, then the server.
func (a hookedAgent) calls(server *rig.Session, tool string, input args) string {
	a.t.Helper()
	id := rand.Text()
	if out := a.send("PreToolUse", args{"tool_name": "mcp__gaffer__" + tool, "tool_input": input, "tool_use_id": id}); out != "" {
		return out
	}
	result, err := server.MCP.CallTool(a.t.Context(), &mcp.CallToolParams{Name: tool, Arguments: input, Meta: mcp.Meta{"claudecode/toolUseId": id}})
	if err != nil {
		a.t.Fatal(err)
	}
	return result.Content[0].(*mcp.TextContent).Text
}

func hookSays(t *testing.T, got string, want ...string) {
	t.Helper()
	for _, text := range want {
		if !strings.Contains(got, text) {
			t.Errorf("%q is missing from:\n%s", text, got)
		}
	}
}

func hookIsSilent(t *testing.T, got string) {
	t.Helper()
	if got != "" {
		t.Errorf("want silence, got %s", got)
	}
}

// shopAndRival adds a second client, globex/bank, whose repository is ~/src/bank.
func shopAndRival(t *testing.T) (shop, rig.Folder) {
	s := openShop(t)
	bank := s.Repo("bank")
	s.Onboard(s.Door, "globex/bank", bank, "true")
	return s, bank
}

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

func TestOnlyAPersonMovesALock(t *testing.T) {
	t.Parallel()
	s, _ := shopAndRival(t)
	s.Onboard(s.Door, "acme/blog", s.Repo("blog"), "true")
	theirs := s.claim(args{"project": "globex/bank", "title": "Their task"})
	server := s.Serve().Connect(rig.Client{})
	a := hookedIn(t, s.World, s.Home)

	s.Call("use_client", args{"project": "acme shop"}).Want("locked", "false")
	hookSays(t, a.calls(server, "use_client", args{"project": "acme blog"}), `"locked":true`)
	hookSays(t, a.calls(server, "use_client", args{"project": "acme/shop"}), `"project":"acme/shop"`)
	hookSays(t, a.calls(server, "use_client", args{"clear": true}), "only the person")
	for tool, input := range map[string]args{
		"use_client": {"project": "globex bank"}, "status": {"project": "bank"}, "get_task": {"task": theirs.id}, "commit": {"claim": theirs.claim},
		"onboard_client": {"client": "acme", "repo": "~/src/bank"}, "read_document": {"path": "../../../globex/brief.md"},
	} {
		a.gets("deny", "mcp__plugin_gaffer_gaffer__"+tool, input, "another client")
	}
	a.gets("deny", "ReadMcpResourceTool", args{"uri": "gaffer://projects/globex/bank/brief"})
	a.gets("deny", "ReadMcpResourceTool", args{"uri": "gaffer://tasks/" + theirs.id})
	a.gets("none", "ReadMcpResourceTool", args{"uri": "gaffer://projects/acme/shop/brief"})
	s.With("CLAUDE_CODE_SESSION_ID="+a.session).CLI().Refused("get_task", args{"task": theirs.id}, "another client")
	a.shellGets("deny", "env -u CLAUDE_CODE_SESSION_ID gaffer call status")

	a.as("planner").types("/gaffer:use-client globex bank")
	a.types("please run /gaffer:use-client globex bank")
	hookSays(t, a.types("/gaffer:use-client nobody"), `"block"`, "is not known")
	a.types(" /gaffer:pm ON\r\n")
	hookSays(t, a.calls(server, "status", nil), `"project":"acme/shop"`, `"locked":true`, `"pm":true`, `"mode":"default"`)
	hookSays(t, a.pipe("statusline", `{"session_id": "`+a.session+`"}`), "acme/shop · PM mode")

	hookSays(t, a.types("/gaffer:use-client globex/bank"), "locked to globex/bank")
	a.types("/gaffer:pm off")
	a.types("/gaffer:use-client clear")
	hookSays(t, a.calls(server, "status", args{"project": "acme/shop"}), `"locked":false`, `"pm":false`)
}

func TestModesHoldForOneConversation(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	a, other := hookedIn(t, s.World, s.repo.Path), hookedIn(t, s.World, s.repo.Path)
	readme := args{"file_path": "README.md"}

	a.types("/gaffer:mode plan")
	a.gets("deny", "Edit", readme, "plan mode")
	other.gets("none", "Edit", readme)
	a.shellGets("deny", "rm README.md", "ls > list", "sed -i s/a/b/ x", "git checkout -b x", "find . -exec rm {} +", "npm install")
	a.shellGets("none", "git log --oneline | head -3", "grep -rn x . 2>/dev/null", "sed -n 1,5p README.md")

	a.types("/gaffer:mode accept-edits")
	a.gets("allow", "Edit", readme)
	a.gets("none", "Edit", args{"file_path": "~/.bashrc"})
	a.gets("none", "Write", args{"file_path": ".claude/settings.json"})
	a.shellGets("none", "rm README.md")

	hookSays(t, a.types("/gaffer:mode yolo"), `"block"`, "acceptEdits")
	a.types("/gaffer:mode default")
	a.gets("none", "Edit", readme)
}

func TestLockHoldsWhenStateIsBroken(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Onboard(w.CLI(), "acme/shop", w.Repo("shop"), "true")
	locked, free := hookedIn(t, w, w.Home), hookedIn(t, w, w.Home)
	locked.types("/gaffer:use-client acme")
	file := args{"file_path": "notes.txt"}

	w.Folder(w.GafferHome).Write("gaffer.db", strings.Repeat("not a database ", 100))
	locked.gets("deny", "Read", file, "could not be checked")
	locked.gets("deny", "mcp__gaffer__status", nil)
	hookSays(t, locked.types("hello"), "cannot read its state", "locked to acme/shop")
	hookIsSilent(t, locked.send("Stop", nil)+free.types("hello"))
	free.gets("none", "Write", file)
	garbled := locked
	garbled.world = w.With("CLAUDE_CODE_SESSION_ID=" + locked.session)
	hookSays(t, garbled.pipe("hook", "{not json"), `"deny"`)

	records, _ := filepath.Glob(w.GafferHome + "/sessions/conversation-*")
	for _, record := range records {
		w.Folder("/").Write(record, "")
	}
	locked.gets("deny", "Read", file, "/gaffer:use-client")
	locked.types("/gaffer:use-client clear")
	locked.gets("none", "Read", file)
}

func TestAnEditorCannotReviewByAnyDoor(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	task, server := s.claim(args{"title": "Add a cart"}), s.Stdio(rig.Client{})
	a := hookedIn(t, s.World, s.Home)
	editor := a.as("qa-specialist")
	editor.gets("none", "Write", args{"file_path": task.Path + "/cart.txt"})
	task.Write("cart.txt", "cart")
	s.commit(task)

	review := args{"gate": "qa", "task": task.id, "verdict": "approved", "criteria": []args{{"criterion": task.title, "met": true, "evidence": "tried it"}}}
	hookSays(t, editor.calls(server, "run_gate", review), "you are an author")
	s.With("CLAUDE_CODE_SESSION_ID="+a.session).CLI().Refused("run_gate", review, "you are an author")
	hookSays(t, a.as("qa-specialist").calls(server, "run_gate", review), "independent")
}

func TestBearingsComeBackAndStopRemindsOnce(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("plan_sprint", args{"goal": "Sell things", "tasks": []args{{"key": "A", "title": "Add a cart"}}})
	s.Call("write_document", args{"kind": "handoff", "title": "Friday", "body": "The totals still round down."})
	task := s.claim(nil)
	a := hookedIn(t, s.World, s.Home)
	a.types("/gaffer:use-client acme shop")
	hookIsSilent(t, a.send("Stop", nil))

	a.session = rand.Text()
	hookSays(t, a.send("SessionStart", args{"source": "clear"}), "locked to acme/shop", "Sell things", task.claim, "still round down")
	task.Write("cart.txt", "cart")
	hookIsSilent(t, a.send("Stop", args{"stop_hook_active": true}))
	hookSays(t, a.send("Stop", nil), `"block"`, task.id+" has uncommitted work")
	hookIsSilent(t, a.send("Stop", nil))
}

func TestHooksRenewLeasesAndSweepOldRecords(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Folder(s.GafferHome).Write("config.toml", `lease = "2s"`)
	server := s.Serve().Connect(rig.Client{}) // over HTTP, only hooks renew
	a := hookedIn(t, s.World, s.Home)
	a.calls(server, "claim_task", args{"title": "Add a cart"})
	for end := time.Now().Add(3 * time.Second); time.Now().Before(end); time.Sleep(100 * time.Millisecond) {
		a.gets("none", "Read", args{"file_path": "notes.txt"})
	}
	server.Call("status", nil).Want("counts.active", "1")

	records, _ := filepath.Glob(s.GafferHome + "/sessions/*")
	for _, record := range records {
		if err := os.Chtimes(record, time.Time{}, time.Now().AddDate(0, 0, -7)); err != nil {
			t.Fatal(err)
		}
	}
	a.send("SessionStart", args{"source": "resume"})
	left, _ := filepath.Glob(s.GafferHome + "/sessions/c*")
	if len(left) != 1 || !strings.Contains(left[0], "conversation-") {
		t.Errorf("after a week, want only the conversation's record, got %v", left)
	}
}
