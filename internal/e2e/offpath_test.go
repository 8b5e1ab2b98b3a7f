package e2e

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// desktopPath is the PATH that Claude Desktop gives its servers.
const desktopPath = "PATH=/usr/bin:/bin:/usr/sbin:/sbin"

// signAsTold onboards a project, and signs its brief from a terminal that has
// no gaffer on its PATH, with nothing but what the answers say.
func signAsTold(t *testing.T, w *rig.World, chat rig.Door) {
	t.Helper()
	chat.Call("onboard_client", args{"client": "acme", "project": "shop", "brief": "Sell tea.", "checks": []string{"true"}})
	asked := chat.Call("run_gate", args{"gate": "brief"}).Want("status", "waiting")
	_, program, _ := strings.Cut(asked.Str("program"), "the word gaffer: ")
	_, command, _ := strings.Cut(asked.Str("next"), "terminal: gaffer")
	chat.Refused("plan_sprint", args{"goal": "Sell", "tasks": []args{{"key": "tea", "title": "Tea"}}}, "gaffer approve", program)

	wantExit(t, w.Run(w.With(desktopPath).Command("/bin/sh", "-c", program+command+" --yes")), 0, "Sell tea.")
	if signed := chat.Call("run_gate", args{"gate": "brief"}).Want("status", "passed"); signed.Has("program") {
		t.Errorf("an answer with no command locates the program: %s", signed.Text)
	}
}

func TestAnswersLocateAGafferThatIsNotOnThePath(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	wantExit(t, w.Run(w.Command("sh", "-c", `mkdir "Jo's apps" && ln -s "$0" "Jo's apps"`, rig.Gaffer(t))), 0)
	signAsTold(t, w, w.Connect(rig.Client{}, w.With(desktopPath, "GAFFER_HOME=~/elsewhere").Command(w.Home+"/Jo's apps/gaffer", "mcp")))

	onPath := w.Stdio(rig.Client{})
	if r := onPath.Call("onboard_client", args{"client": "birch"}); r.Has("program") || !strings.Contains(r.Text, "gaffer approve") {
		t.Errorf("want the plain command, got %s", r.Text)
	}
}

func TestABriefSignedWithABarePathCanBeMended(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Folder(w.Home).Write("bin/house-lint", "#!/bin/sh\n")
	chat := w.With(desktopPath).Stdio(rig.Client{})
	w.With(desktopPath).Onboard(chat, "acme/shop", w.Repo("shop"), "house-lint")
	failed := chat.Call("run_gate", args{"gate": "checks"}).Want("status", "failed")
	if !strings.Contains(failed.Str("why"), "gaffer approve PROJECT brief") || !failed.Has("program") {
		t.Errorf("the failure gives no command: %s", failed.Text)
	}
	w.With(desktopPath+":"+w.Home+"/bin").MustGaffer("approve", "acme/shop", "brief", "--yes")
	chat.Call("run_gate", args{"gate": "checks"}).Want("status", "passed")
}
