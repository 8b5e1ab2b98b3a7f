package e2e

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake/slack"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// atTerminal runs gaffer on a terminal, types one answer at each question, and
// returns what came before each question and after the last.
func atTerminal(t *testing.T, w *rig.World, words []string, answers ...string) (screens []string, code int) {
	t.Helper()
	terminal := openTerminal(t, w, words...)
	for _, answer := range answers {
		screens = append(screens, terminal.until("[y/N]"))
		fmt.Fprint(terminal, answer)
	}
	last := terminal.end()
	return append(screens, last.Stdout), last.Code
}

func TestASignalEndsEachWaitForInput(t *testing.T) {
	t.Parallel()
	w := rig.New(t).With("SLACK_API_URL=" + slack.New(t, nil).URL)
	for _, client := range []string{"acme", "globex"} {
		w.CLI().Call("onboard_client", args{"client": client, "brief": "Sell hats."})
	}
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM} {
		for command, prompt := range map[string]string{
			"approve": "[y/N]", "offboard acme " + signal.String() + ".tar.gz": "[y/N]", "connect slack": "Bot User OAuth Token",
		} {
			terminal := openTerminal(t, w, strings.Fields(command)...)
			terminal.until(prompt)
			orFatal(t, terminal.cmd.Process.Signal(signal))
			out := terminal.end()
			if wantExit(t, out, 1, signal.String()); strings.Count(out.Stdout, "gaffer:") != 1 || strings.Contains(out.Stdout, "canceled") {
				t.Errorf("gaffer %s went on after the signal: %s", command, out)
			}
		}

		for _, command := range []string{"call status -", "statusline"} {
			reader := w.Command(rig.Gaffer(t), strings.Fields(command)...)
			input := succeeded(reader.StdinPipe())
			go func() { // The write returns once gaffer is reading, since it is more than a pipe holds.
				_, _ = input.Write(bytes.Repeat([]byte(" "), 128<<10))
				_ = reader.Process.Signal(signal)
			}()
			wantExit(t, w.Run(reader), 1, signal.String())
		}
	}
	w.CLI().Call("status", args{"project": "acme"}).Want("gates.0.status", "waiting")
}

func TestApproveWalksThroughAllThatWaits(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.workspace.Write("gaffer.toml", s.workspace.Read("gaffer.toml")+"[gates.scope]\nsigner = 'Person'\n")
	s.MustGaffer("approve", "acme/shop", "brief", "--yes")
	s.Call("enqueue_task", args{"title": "Cart", "acceptance": []string{"It adds up"}})
	s.Call("onboard_client", args{"client": "globex", "brief": "Sell tea.\x1b[2K", "checks": []string{"make tea"}})

	screens, code := atTerminal(t, s.World, []string{"approve"}, "Y\n", "\n")
	wantText(t, screens[0], "It adds up", "Sign the scope gate of acme/shop?")
	wantText(t, screens[1], "Sell tea.", "make tea", "Sign the brief gate of globex/globex?")
	if code != 0 || strings.Contains(screens[1], "\x1b[2K") {
		t.Errorf("exit %d, or an escape code reached the terminal: %q", code, screens)
	}
	s.Call("list_tasks", args{"project": "acme", "ready": true}).Want("total", "1")
	s.Call("status", args{"project": "globex"}).Want("gates.0.status", "waiting")

	for _, no := range []string{"n\n", "\x04", "\x03"} {
		if _, code := atTerminal(t, s.World, []string{"approve", "globex", "brief"}, no); code == 0 {
			t.Errorf("the answer %q exits with 0", no)
		}
	}
	s.Call("status", args{"project": "globex"}).Want("gates.0.status", "waiting")
	atTerminal(t, s.World, []string{"approve"}, "yes\n")
	s.Call("status", args{"project": "globex"}).Want("gates.0.signer", "person")
	wantText(t, s.MustGaffer("approve"), "Nothing waits")
}

func TestApproveNeedsAPersonAndTheirAnswer(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.CLI().Call("onboard_client", args{"client": "acme", "project": "shop", "brief": "Sell hats."})

	piped := w.Command(rig.Gaffer(t), "approve", "acme/shop", "brief")
	piped.Stdin = strings.NewReader("y\n")
	wantExit(t, w.Run(piped), 1, "no terminal", "--yes")
	wantExit(t, w.With("CLAUDECODE=1").Gaffer("approve", "acme/shop", "brief", "--yes"), 1, "is for a person")
	wantExit(t, w.Gaffer("approve", "acme/blog", "brief", "--yes"), 1, "acme/shop")
	wantExit(t, w.Gaffer("approve", "acme/blog"), 1, "acme/shop")
	wantExit(t, w.Gaffer("approve", "acme/shop", "qa", "--task", "T9", "--yes"), 1, "T9", "list_tasks")
	wantExit(t, w.Gaffer("approve", "--waive", "all of it"), 2, "name the project and the gate")
	wantExit(t, w.Gaffer("approve", "acme/shop", "brief", "--waive", "a", "--block", "b"), 2, "only one")
	w.CLI().Call("status", nil).Want("gates.0.status", "waiting")

	wantText(t, w.MustGaffer("approve", "Acme Shop", "BRIEF", "--yes"), "Sell hats.", "is approved")
	w.MustGaffer("approve", "acme/shop", "architecture", "--waive", "a prototype", "--yes")
	wantText(t, w.MustGaffer("status"), "brief passed, architecture waived (a prototype)")
}

func TestStatusShowsAPersonWhatIsGoingOn(t *testing.T) {
	t.Parallel()
	wantText(t, rig.New(t).MustGaffer("status"), "No project yet")
	s := openShop(t)
	s.finish(s.claim(args{"title": "Cart"}), "cart", "")
	active := s.Folder(s.CLI().Call("claim_task", args{"title": "Pay"}).Str("worktree"))
	s.Call("enqueue_task", args{"title": "Ship"})
	s.Call("update_task", args{"task": "T3", "action": "block", "note": "No courier; ask Acme"})
	s.Call("list_tasks", args{"state": "blocked"}).Want("tasks.0.waits", "it is blocked: No courier; ask Acme")

	wantText(t, s.In(active.Path).MustGaffer("status"), "acme/shop", "1 active, 1 blocked, 1 in_review", "T2 Pay", "gaffer merge T1", "No courier")
	tree := s.repo.Git("rev-parse", s.Call("get_task", args{"task": "T1"}).Str("commit")+"^{tree}")
	for _, since := range []string{"1h", "2D", "8h ago", "2020-01-31", "1970-01-01T00:00:00Z"} {
		wantText(t, s.MustGaffer("status", "--since", since), "person (terminal)", "agent (stdio) T1 filed: Cart", "agent (call) T2", "[tree "+tree[:12])
	}
	if future := s.MustGaffer("status", "--since", "2999-01-31"); strings.Contains(future, "filed") {
		t.Errorf("there are events in the future:\n%s", future)
	}
	wantExit(t, s.Gaffer("status", "--since", "a while"), 2, "8h or 3d")

	asJSON := s.MustGaffer("status", "acme/shop", "--json")
	wantText(t, asJSON, `{"projects":[{"project":"acme/shop"`, `"active":[{"id":"T2","title":"Pay"}]`)
	if strings.Contains(asJSON, s.CLI().Call("status", nil).Str("claims.0.claim")) {
		t.Error("gaffer status gives away a claim")
	}
}

func TestShellCompletionKnowsToolsProjectsAndGates(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for _, shell := range []string{"bash", "zsh", "fish"} {
		wantText(t, s.MustGaffer("completion", shell), "__complete")
	}
	wantText(t, s.MustGaffer("__complete", "call", ""), "claim_task\t")
	wantText(t, s.MustGaffer("__complete", "status", ""), "acme/shop\n")
	wantText(t, s.MustGaffer("__complete", "approve", "acme/shop", ""), "brief\n", "security\n")
	if keys := s.MustGaffer("__complete", "linear", "pull", "acme/shop", ""); strings.Contains(keys, "brief") {
		t.Errorf("a gate is offered for an issue's key: %s", keys)
	}
	if extra := s.MustGaffer("__complete", "status", "acme/shop", ""); strings.Contains(extra, "brief") {
		t.Errorf("status takes no gate, but completes: %s", extra)
	}
}

func TestAMisspeltSubcommandIsMisuse(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for _, group := range []string{"linear", "time", "service", "connect"} {
		if out := w.Gaffer(group, "pul"); out.Code != 2 {
			t.Errorf("gaffer %s pul: %s", group, out)
		}
	}
}
