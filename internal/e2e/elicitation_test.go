package e2e

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAPersonSignsThroughTheirClient(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{rig.Revision2025, rig.Revision2026} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			repo := w.Repo("shop")
			// With two projects, one call has to ask both for the client's root and for the signature.
			w.CLI().Call("onboard_client", args{"client": "globex"})
			onboarded := w.CLI().Call("onboard_client", args{"client": "acme", "repo": repo.Path, "brief": "Sell hats.", "checks": []string{"make hats"}})
			workspace := w.Folder(onboarded.Str("workspace"))

			answers := make(chan func() string, 1)
			door := w.Stdio(rig.Client{Revision: revision, Roots: []string{repo.Path}, Elicit: func(question *mcp.ElicitParams) *mcp.ElicitResult {
				wantText(t, question.Message, "acme/shop", "Sell hats.", "make hats")
				wantText(t, strings.Join(strings.SplitN(question.Message, "\n", 4)[:3], "\n"), "run make hats")
				wantText(t, strings.Split(question.Message, "\n")[0], "gaffer approve") // Claude Code hides all but the first lines
				select {
				case answer := <-answers:
					if action := answer(); action != "accept" {
						return &mcp.ElicitResult{Action: action}
					}
				default:
					t.Error("the person was asked once too often")
				}
				return &mcp.ElicitResult{Action: "accept", Content: args{"notes": "Looks right"}}
			}})
			brief := args{"gate": "brief"}

			for _, action := range []string{"decline", "cancel"} {
				answers <- func() string { return action }
				wantText(t, door.Call("run_gate", brief).Want("status", "waiting").Str("next"), "did not sign")
			}

			answers <- func() string {
				workspace.Write("gaffer.toml", workspace.Read("gaffer.toml")+"[[checks]]\nrun = 'slipped in'\n")
				return "accept"
			}
			door.Refused("run_gate", brief, "not recorded", "changed")
			door.Call("status", nil).Want("gates.0.status", "waiting")

			answers <- func() string { return "accept" }
			door.Call("run_gate", brief).Want("status", "passed").Want("signer", "person").Want("notes", "Looks right")
			door.Call("run_gate", brief).Want("status", "passed")
		})
	}
}

func TestTheBearerTokenAloneCannotSignAsAPerson(t *testing.T) {
	t.Parallel()
	for _, revision := range []string{rig.Revision2025, rig.Revision2026} {
		t.Run(revision, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t)
			w.CLI().Call("onboard_client", args{"client": "acme", "project": "shop", "brief": "Sell hats."})
			door := w.Serve("--workers", "0").Connect(rig.Client{Revision: revision, Elicit: func(*mcp.ElicitParams) *mcp.ElicitResult {
				return &mcp.ElicitResult{Action: "accept"}
			}})
			brief := args{"gate": "brief"}
			wantText(t, door.Call("run_gate", brief).Want("status", "waiting").Str("next"), "gaffer approve acme/shop brief")
			_, err := door.MCP.CallTool(t.Context(), &mcp.CallToolParams{Name: "run_gate", Arguments: brief, Meta: mcp.Meta{"claudecode/toolUseId": "made up"}})
			if err != nil {
				t.Fatal(err)
			}
			door.Call("status", nil).Want("gates.0.status", "waiting")

			// A call that the hooks saw is Claude Code's, which shows the dialog to a person.
			wantText(t, hookedIn(t, w, w.Home).calls(door, "run_gate", brief), `"status":"passed"`, `"signer":"person"`)
		})
	}
}

func TestAClientWithNoFormsSendsThePersonToATerminal(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for _, door := range []rig.Door{w.CLI(), w.Stdio(rig.Client{})} {
		door.Call("onboard_client", args{"client": "acme", "project": "shop", "brief": "Sell hats."})
		result := door.Call("run_gate", args{"gate": "brief", "verdict": "approved"}).Want("status", "waiting")
		wantText(t, result.Str("next"), "gaffer approve acme/shop brief")
	}
}
