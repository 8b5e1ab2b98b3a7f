package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestOnboardingTakesEveryKindOfRepository(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	source, unborn := s.Repo("source"), s.Folder(filepath.Join(s.Home, "unborn"))
	source.Git("branch", "--move", "trunk")
	source.Git("clone", "--bare", ".", "../bare.git")
	unborn.Write("draft.txt", "not added yet")
	unborn.Git("init", "--initial-branch=develop")

	for _, c := range []struct{ repo, project, at, branch string }{
		{"~/src/source/", "source", source.Path, "trunk"},
		{"file://" + source.Path, "cloned", s.SourceRoot + "/globex/cloned", "trunk"},
		{s.Home + "/src/bare.git", "bare", s.SourceRoot + "/globex/bare", "trunk"},
		{"", "new", s.SourceRoot + "/globex/new", "main"},
		{unborn.Path, "unborn", unborn.Path, "develop"},
	} {
		request := args{"client": "Globex", "project": c.project, "repo": c.repo, "checks": []string{"true"}, "architecture": "Files.", "brief": "Tea.", "public": false}
		first := s.Call("onboard_client", request).Want("project", "globex/"+c.project).Want("repo", c.at).Want("missing.#", "2")
		if again := s.Call("onboard_client", request); again.Text != first.Text {
			t.Errorf("a repeat answers %s, not %s", again.Text, first.Text)
		}
		s.MustGaffer("approve", "globex/"+c.project, "brief", "--yes")
		s.Call("run_gate", args{"project": c.project, "gate": "architecture", "verdict": "approved"})
		task := s.claim(args{"project": c.project, "title": "Start"})
		s.finish(task, "start", "of "+c.project)
		s.MustGaffer("merge", task.id)
		if got := s.Folder(c.at).Git("show", c.branch+":start"); got != "of "+c.project {
			t.Errorf("%s of %s has %q", c.branch, c.project, got)
		}
	}
	if status := unborn.Git("status", "--short"); status != "?? draft.txt" {
		t.Errorf("the person's own files changed: %s", status)
	}
	s.Refused("onboard_client", args{"client": "globex", "project": "new", "repo": source.Path}, "exists already", "another project name")
}

func TestAFailedCloneLeavesNothingAndShowsNoPassword(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	host := httptest.NewServer(http.NotFoundHandler())
	defer host.Close()
	address := strings.Replace(host.URL, "//", "//me:made-up-password@", 1) + "/shop.git"
	result := succeeded(w.CLI().Try("onboard_client", args{"client": "acme", "repo": address}))
	wantText(t, result.Text, "could not be cloned", "check the URL")
	if left, _ := os.ReadDir(w.SourceRoot); len(left) > 0 || strings.Contains(result.Text, "made-up-password") {
		t.Errorf("it left %v, and said: %s", left, result.Text)
	}
	wantText(t, w.CLI().Call("status", nil).Str("next"), "onboard_client")
}

func TestOnboardingSaysWhatIsMissing(t *testing.T) {
	t.Parallel()
	missing := rig.New(t).CLI().Call("onboard_client", args{"client": "Acme Corp"}).Want("project", "acme-corp/acme-corp").Str("missing")
	wantText(t, missing, "no checks", "no architecture", "the brief gate", "the architecture gate")
}

func TestStatusNoticesAMovedRepository(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	if err := os.Rename(s.repo.Path, filepath.Join(s.Home, "moved")); err != nil {
		t.Fatal(err)
	}
	wantText(t, s.MustGaffer("status"), s.repo.Path+" is gone; put it back, or run: gaffer repair acme/shop NEW-PATH")
}

func TestASecondProjectLeavesTheFirstAsItWas(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	before := s.Call("status", nil).Text
	s.Call("onboard_client", args{"client": "ACME", "project": "Acme/Phone App", "brief": "An app.", "kind": "Hybrid"}).Want("project", "acme/phone-app")
	if after := s.Call("status", args{"project": "shop"}).Text; after != before {
		t.Errorf("the first project went from %s to %s", before, after)
	}
	s.Call("read_document", args{"project": "phone app", "kind": "brief"}).Want("body", "An app.").Want("unsigned", "brief")

	// A repeat keeps what the person has typed since.
	settings := s.workspace.Read("gaffer.toml") + "# Agreed on the phone.\n"
	s.workspace.Write("gaffer.toml", settings)
	s.Call("onboard_client", args{"client": "acme", "project": "shop"})
	if got := s.workspace.Read("gaffer.toml"); got != settings {
		t.Errorf("gaffer.toml became:\n%s", got)
	}
}

func TestDetectedChecksRunForReal(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	cache := strings.TrimSpace(string(succeeded(exec.Command("go", "env", "GOCACHE").Output())))
	node := map[string]string{
		"package.json": `{"name": "shop", "scripts": {"test": "node test.js"}, "dependencies": {"prices": "file:prices"}}`,
		".gitignore":   "node_modules\n", ".npmrc": "offline=true\naudit=false\nupdate-notifier=false\n",
		"prices/package.json": `{"name": "prices", "version": "1.0.0"}`, "prices/index.js": "exports.total = 0\n",
		"test.js": "if (require('prices').total !== 7) throw new Error('wrong total')\n",
	}
	for name, c := range map[string]struct {
		files            map[string]string
		given            []string
		shown, file, fix string
	}{
		"go": {map[string]string{
			"go.mod": "module shop\n\ngo 1.21\n", "total.go": "package shop\n\nvar total = 0\n",
			"total_test.go": "package shop\n\nimport \"testing\"\n\nfunc TestTotal(t *testing.T) {\n\tif total != 7 {\n\t\tt.Fatal(\"wrong total\")\n\t}\n}\n",
		}, nil, "go test", "total.go", "package shop\n\nvar total = 7\n"},
		"node":                   {node, nil, "npm", "prices/index.js", "exports.total = 7\n"},
		"node with checks given": {node, []string{"node test.js"}, "npm install", "prices/index.js", "exports.total = 7\n"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t).With("GOCACHE=" + cache)
			s := shop{World: w, Door: w.CLI(), repo: w.Repo("shop")}
			for file, text := range c.files {
				s.repo.Write(file, text)
			}
			s.repo.Commit("Add a failing test")
			w.Onboard(s.Door, "acme/shop", s.repo, c.given...)
			wantText(t, w.MustGaffer("approve", "acme/shop", "brief", "--yes"), c.shown)

			task := s.claim(args{"title": "Total the cart"})
			task.Write("notes.txt", "Not fixed yet.")
			s.Refused("commit", args{"claim": task.claim, "message": "Take notes"}, "wrong total")
			s.finish(task, c.file, c.fix).Want("state", "in_review")
		})
	}
}
