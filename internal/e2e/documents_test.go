package e2e

import (
	"os"
	"path/filepath"
	"testing"
)

func TestDocumentsAreStoredOnceAndReadBack(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	for _, d := range []struct{ kind, title, body, path string }{
		{"ADR", "Use SQLite", "First draft", "specs/adr/0001-use-sqlite.md"},
		{"adr", "No cache", "None", "specs/adr/0002-no-cache.md"},
		{"adr", "use sqlite", "Revised", "specs/adr/0001-use-sqlite.md"},
		{"hand-off", "Friday", "Cart next", "handoffs/0001-friday.md"},
		{"handoff", "Friday", "Cart next", "handoffs/0001-friday.md"},
		{"handoff", "Friday", "Pay next", "handoffs/0002-friday.md"},
		{"design", "../../../../token", "Colours", "design/token.md"},
		{"spec", "Architecture", "Notes", "specs/architecture-notes.md"},
	} {
		path := filepath.Join(s.workspace.Path, d.path)
		s.Call("write_document", args{"kind": d.kind, "title": d.title, "body": d.body}).Want("path", path)
		s.Call("read_document", args{"kind": d.kind}).Want("path", path).Want("body", d.body)
		s.Call("read_document", args{"path": path}).Want("body", d.body)
	}
	s.Call("status", nil).Want("handoff", "Pay next")
	s.Call("read_document", args{"path": "specs/adr"}).Want("body", "0001-use-sqlite.md\n0002-no-cache.md")
	wantText(t, s.Call("read_document", args{"path": "roles"}).Want("project", "acme/shop").Str("body"), "qa-specialist")

	earlier := succeeded(filepath.Glob(s.workspace.Path + "/specs/adr/.history/0001-*"))
	if len(earlier) != 1 || string(succeeded(os.ReadFile(earlier[0]))) != "First draft" {
		t.Errorf("the first draft was not kept: %v", earlier)
	}
}

func TestNoPathLeadsOutOfTheWorkspace(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Call("onboard_client", args{"client": "globex", "brief": "Globex's plans"})
	outside := s.Folder(filepath.Join(s.Home, "outside"))
	outside.Write("private.md", "Private")
	for link, target := range map[string]string{"handoffs": outside.Path, "design/private.md": outside.Path + "/private.md"} {
		if err := os.Symlink(target, filepath.Join(s.workspace.Path, link)); err != nil {
			t.Fatal(err)
		}
	}
	door := s.In(s.repo.Path).CLI()
	for _, path := range []string{"../../../globex/brief.md", "../../..", outside.Path + "/private.md", "handoffs", "handoffs/private.md", "design/private.md"} {
		door.Refused("read_document", args{"path": path}, "outside the workspace")
	}
	door.Refused("read_document", args{"path": "roles/../clients/globex/brief"})
	door.Refused("write_document", args{"kind": "design", "title": "Private", "body": "Overwritten"}, "outside the workspace")
	door.Refused("write_document", args{"kind": "handoff", "body": "Misplaced"}, "outside the workspace")
	if entries := succeeded(os.ReadDir(outside.Path)); len(entries) != 1 || outside.Read("private.md") != "Private" {
		t.Errorf("the folder outside changed: %v", entries)
	}
}

func TestTitlesThatDifferByASymbolAreDifferentDocuments(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	paths := map[string]string{}
	for _, title := range []string{"C API", "C# API", "C++ API"} {
		paths[title] = s.Call("write_document", args{"kind": "spec", "title": title, "body": title}).Str("path")
	}
	for title, path := range paths {
		s.Call("read_document", args{"path": path}).Want("body", title)
	}
}
