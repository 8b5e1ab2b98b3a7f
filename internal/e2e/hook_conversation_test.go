package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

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
	w.Folder(w.Home).Write("fork.jsonl", `{"structuredContent":{"project":"acme/shop","locked":true}}`)
	fork := hookedAgent{t: t, world: w, session: "fork", folder: w.Home}
	fork.send("SessionStart", args{"source": "fork"})
	hookSays(t, fork.send("PreToolUse", args{"tool_name": "Read", "tool_input": file, "transcript_path": w.Home + "/fork.jsonl"}), `"deny"`)
	garbled := locked
	garbled.world = w.With("CLAUDE_CODE_SESSION_ID=" + locked.session)
	hookSays(t, garbled.pipe("hook", "{not json"), `"deny"`)

	w.Folder(w.GafferHome).Write("gaffer.db", "")
	locked.gets("deny", "Read", file, "does not know acme/shop")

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

func TestAForksFirstCallWaitsForItsTranscript(t *testing.T) {
	t.Parallel()
	s, bank := shopAndRival(t)
	home := s.Folder(s.Home)
	fork := hookedAgent{t: t, world: s.World, session: "fork", folder: s.Home}
	fork.send("SessionStart", args{"source": "fork"})
	home.Write("fork.jsonl", "{}\n")
	written := time.AfterFunc(300*time.Millisecond, func() {
		home.Write("fork.jsonl", `{"structuredContent":{"project":"acme/shop","locked":true}}`+"\n"+`{"promptId":"first"}`)
	})
	defer written.Stop()
	hookSays(t, fork.send("PreToolUse", args{
		"tool_name": "Read", "tool_input": args{"file_path": bank.Path + "/README.md"}, "transcript_path": s.Home + "/fork.jsonl", "prompt_id": "first",
	}), "another client")
}

func TestAForkWhoseLockCannotBeFoundWaitsForThePerson(t *testing.T) {
	t.Parallel()
	s, bank := shopAndRival(t)
	const mark = `{"structuredContent":{"project":%q,"locked":true}}` + "\n"
	s.Folder(s.Home).Write("renamed.jsonl", fmt.Sprintf(mark+mark, "globex/bank", "acme-of-old/shop"))
	for name, why := range map[string]string{"absent": "cannot be read", "renamed": "another name"} {
		fork := hookedAgent{t: t, world: s.World, session: name, folder: s.Home}
		read := args{"tool_name": "Read", "tool_input": args{"file_path": bank.Path + "/README.md"}, "transcript_path": s.Home + "/" + name + ".jsonl"}
		fork.send("SessionStart", args{"source": "fork"})
		hookSays(t, fork.send("PreToolUse", read), "deny", why, "/gaffer:use-client")
		fork.types("/gaffer:use-client clear")
		hookIsSilent(t, fork.send("PreToolUse", read))
	}
}

func TestStopJudgesTheClaimThatIsHeldNow(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	a := hookedIn(t, s.World, s.Home)
	swap := func(old claimed, title string) claimed {
		hookSays(t, a.types("Go on."), old.claim)
		s.Call("update_task", args{"task": old.id, "claim": old.claim, "action": "release"})
		return s.claim(args{"title": title})
	}
	first := s.claim(args{"title": "Add a cart"})
	first.Write("cart.txt", "cart")
	second := swap(first, "Add a till")
	hookIsSilent(t, a.send("Stop", nil))
	third := swap(second, "Add a bag")
	third.Write("bag.txt", "bag")
	hookSays(t, a.send("Stop", nil), third.id+" has uncommitted work")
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

func TestOrdersCountBeforeThereIsAHome(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	a := hookedIn(t, w, w.Home)
	hookSays(t, a.types("/gaffer:use-client acme shop"), `"block"`, "onboard")
	a.types("/gaffer:mode plan")
	a.gets("deny", "Write", args{"file_path": "notes.txt"}, "plan mode")
}

func TestShellEditsMakeAnAuthorAndASubagentIsLeftToFinish(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	server := s.Stdio(rig.Client{})
	lead := hookedIn(t, s.World, s.repo.Path)
	claimed := gjson.Parse(lead.calls(server, "claim_task", args{"title": "Add a cart"}))
	worktree := claimed.Get("worktree").String()
	s.Folder(worktree).Write("cart.txt", "cart\n")

	hookIsSilent(t, lead.send("Stop", args{"background_tasks": []args{{"type": "subagent", "status": "running"}}}))
	hookSays(t, lead.send("Stop", args{"background_tasks": []args{{"type": "shell", "status": "running"}}}), "uncommitted work")

	lead.calls(server, "commit", args{"claim": claimed.Get("claim").String(), "message": "Add a cart"})
	review := args{"gate": "qa", "task": "T1", "verdict": "approved", "criteria": []args{{"criterion": "Add a cart", "met": true, "evidence": "read it"}}}
	for command, want := range map[string]string{
		"echo x >> cart.txt": "you are an author", "sed -i s/a/b/ cart.txt": "you are an author", "date | tee cart.txt": "you are an author",
		"cp /tmp/cart.txt .": "you are an author", "mv cart.txt bag.txt": "you are an author", "rm cart.txt": "you are an author",
		"git apply /tmp/fix": "you are an author", "patch -p1 </tmp/fix": "you are an author", "perl -pi -e s/a/b/ cart.txt": "you are an author",
		"date > /dev/..$PWD/cart.txt": "you are an author", "date 1<cart.txt >/dev/stdout": "you are an author",
		"cp cart.txt /tmp; rm -rf build; git apply --check /tmp/fix; git": `"signer":"independent"`,
		"make test > /tmp/log 2>/dev/null; sed -i s/a/b/ /tmp/log":        `"signer":"independent"`,
	} {
		qa := lead.as("qa-specialist")
		qa.shellGets("none", "cd "+worktree+" && "+command)
		hookSays(t, qa.calls(server, "run_gate", review), want)
	}
}
