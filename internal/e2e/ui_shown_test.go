package e2e

import (
	"encoding/base64"
	"html"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestBrowserProofReachesTheReviewerTheDashboardAndTheStatement(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	const steps = `"Add to cart" on a desktop: go /; click button named "Add"; expect element with the text "1 item"`
	s := openWebShop(t, serveFiles)
	cart := s.claimUI()
	cart.Write("index.html", cartPage(addsItem))
	s.Call("run_gate", playing(cart, addToCart("1 item"))).Want("scenarios.0", steps)
	s.Call("run_gate", args{"gate": "qa", "task": cart.id}).Want("scenarios.0", steps)
	s.finish(cart, "notes", "1\n")

	s.Serve("--workers", "0")
	tab := openDashboard(t, s.DashboardLink())
	tab.visit("/dashboard/tasks/" + cart.id)
	tab.shows("#gates .shots", "Add to cart, at the end")
	tab.shows("#log", steps)
	tab.want("(i => (i.loading = 'eager', i.decode().then(() => i.naturalWidth)))(document.querySelector('.shots img'))", "1280")
	tab.audit("task-ui")
	address := strings.TrimPrefix(tab.eval("document.querySelector('.shots a').pathname"), tab.room)
	shot := filepath.Join(s.GafferHome, "evidence", "job-"+filepath.Base(filepath.Dir(address)), filepath.Base(address))

	got := s.statement("acme/shop")
	wantText(t, got.words, "Add to cart, at the end", "In a browser: Add to cart Passed")
	wantText(t, html.UnescapeString(got.source), `src="data:image/jpeg;base64,`+base64.StdEncoding.EncodeToString(succeeded(os.ReadFile(shot))))

	if os.Remove(shot) != nil || os.Symlink("../../gaffer.db", shot) != nil {
		t.Fatal("cannot put a link in the place of", shot)
	}
	wantPage(t, http.StatusNotFound, "Not found")(s.Visit(s.DashboardLink()).Send("GET", address, nil, nil))
	wantText(t, s.Call("report", nil).Str("warnings"), filepath.Base(shot), "left out")
}

func TestTheBriefsGistNamesTheAppAndTheServers(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.workspace.Write("gaffer.toml", s.workspace.Read("gaffer.toml")+"\n[app]\nrun = 'serve-shop'\n[mcp]\nlook = 'look-around'\n")
	wantText(t, s.MustGaffer("approve", "acme/shop", "brief", "--yes"), "It lets gaffer run serve-shop; run look-around")
}
