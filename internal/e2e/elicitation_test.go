package e2e

import (
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestAPersonSignsThroughTheirClient(t *testing.T) {
	t.Parallel()
	for name, connect := range map[string]func(*rig.World, rig.Client) *rig.Session{
		"stdio": (*rig.World).Stdio,
		"http":  func(w *rig.World, client rig.Client) *rig.Session { return w.Serve().Connect(client) },
	} {
		for _, revision := range []string{rig.Revision2025, rig.Revision2026} {
			t.Run(name+" "+revision, func(t *testing.T) {
				t.Parallel()
				w := rig.New(t)
				repo := w.Repo("shop")
				// With two projects, one call has to ask both for the client's root and for the signature.
				w.CLI().Call("onboard_client", args{"client": "globex"})
				onboarded := w.CLI().Call("onboard_client", args{"client": "acme", "repo": repo.Path, "brief": "Sell hats.", "checks": []string{"make hats"}})
				workspace := w.Folder(onboarded.Str("workspace"))

				answers := make(chan func() string, 1)
				door := connect(w, rig.Client{Revision: revision, Roots: []string{repo.Path}, Elicit: func(question *mcp.ElicitParams) *mcp.ElicitResult {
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
