package rig_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }

func TestClaudeRunsAShellCommandAndASubagent(t *testing.T) {
	rig.Broad(t)
	w, model := rig.New(t), fake.NewModel(t)
	repo := w.Repo("shop")
	model.On("LEAD",
		fake.Bash("git log --format=%s"),
		fake.Then(func(c fake.Conversation) fake.Step {
			return fake.Subagent("general-purpose", "HELPER, note down: "+c.Result("Bash").Text)
		}),
		fake.Say("All done."),
	)
	model.On("HELPER",
		fake.Bash("echo noted | tee note.txt"),
		fake.Say("It is in note.txt."),
	)

	run := w.In(repo.Path).Claude(rig.Claude{Model: model}, "You are the LEAD.")

	run.Result().Want("result", "All done.")
	if got := repo.Read("note.txt"); got != "noted\n" {
		t.Errorf("note.txt holds %q", got)
	}
	if got := model.Seen("HELPER").Prompts(); !strings.Contains(got, "note down: Start shop") {
		t.Errorf("the subagent was not shown the lead's finding:\n%s", got)
	}
	if got := model.Seen("LEAD").Result("Agent").Text; !strings.Contains(got, "It is in note.txt.") {
		t.Errorf("the lead was not shown the subagent's answer:\n%s", got)
	}
}

func TestClaudeTakesSeveralPrompts(t *testing.T) {
	rig.Broad(t)
	w, model := rig.New(t), fake.NewModel(t)
	model.On("FIRST", fake.Say("One."))
	model.On("SECOND", fake.Bash("exit 3"), fake.Say("Two."))
	model.On("THIRD", fake.Say("Three."))
	model.On("FOURTH", fake.Say("Four."))

	run := w.Claude(rig.Claude{Model: model}, "FIRST", "SECOND", "/compact", "THIRD", "/clear", "FOURTH")

	run.Result().Want("result", "Four.")
	second := model.Seen("SECOND")
	if !strings.Contains(second.Prompts(), "FIRST") || !second.Result("Bash").IsError {
		t.Errorf("the second turn lacks the first, or its failed command: %+v", second.Results())
	}
	if got := model.Seen("THIRD").Prompts(); !strings.Contains(got, "The conversation so far.") {
		t.Errorf("no summary followed /compact:\n%s", got)
	}
	if got := model.Seen("FOURTH").Prompts(); strings.Contains(got, "THIRD") {
		t.Errorf("a prompt outlived /clear:\n%s", got)
	}
}

func TestClaudeLoadsOnlyWhatItIsGiven(t *testing.T) {
	rig.Broad(t)
	const hooks = `{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"echo greetings from %s"}]}]}}`
	w, model := rig.New(t), fake.NewModel(t)
	model.On("HELLO", fake.Say("Hello."))
	w.Folder(w.Home).Write(".claude/settings.json", fmt.Sprintf(hooks, "settings"))
	plugin := w.Folder(t.TempDir())
	plugin.Write(".claude-plugin/plugin.json", `{"name":"greeter"}`)
	plugin.Write("hooks/hooks.json", fmt.Sprintf(hooks, "plugin"))

	for source, claude := range map[string]rig.Claude{
		"settings": {Model: model, UserSettings: true},
		"plugin":   {Model: model, PluginDir: plugin.Path},
	} {
		w.Claude(claude, "HELLO")
		got := model.Seen("HELLO").Prompts()
		if !strings.Contains(got, "greetings from "+source) || strings.Count(got, "greetings from") != 1 {
			t.Errorf("want the hook context of the %s alone:\n%s", source, got)
		}
	}
}

func TestClaudeCallsAnMCPServer(t *testing.T) {
	rig.Broad(t)
	w, model := rig.New(t), fake.NewModel(t)
	model.On("STORE",
		fake.Call("mcp__gaffer__insert", fake.Args{"text": "first"}),
		fake.Call("mcp__gaffer__insert", fake.Args{"text": fake.From("insert", "id")}),
		fake.Say("Stored."),
	)

	w.Claude(rig.Claude{Model: model, Server: rig.Args{"command": rig.Build(t, "./internal/bench/floor")}}, "STORE")

	if got := model.Seen("STORE").Field("insert", "id"); got != "2" {
		t.Errorf("the second row has id %s", got)
	}
}

func TestSessionSpeaksBothRevisions(t *testing.T) {
	for _, revision := range []string{rig.Revision2025, rig.Revision2026} {
		w := rig.New(t)
		floor := w.Connect(rig.Client{Revision: revision}, w.Command(rig.Build(t, "./internal/bench/floor")))
		floor.Call("insert", rig.Args{"text": "first"}).Want("id", "1")
		floor.Refused("insert", nil, "text")
	}
}
