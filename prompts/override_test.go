package prompts_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gaffer-mcp/gaffer/prompts"
)

const sharedHeading = "\n\n## How the studio works"

// home returns a library whose home holds these files.
func home(t *testing.T, files map[string]string) prompts.Library {
	t.Helper()
	dir := t.TempDir()
	for name, text := range files {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return prompts.Library{Dir: dir}
}

func read(t *testing.T, library prompts.Library, folder, name string) string {
	t.Helper()
	text, err := library.Read(folder, name)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

func names(t *testing.T, library prompts.Library, folder string) []string {
	t.Helper()
	names, err := library.Names(folder)
	if err != nil {
		t.Fatal(err)
	}
	return names
}

// ownPart returns a role without the part that all roles share.
func ownPart(t *testing.T, library prompts.Library, name string) prompts.Role {
	t.Helper()
	role, err := library.Role(name)
	if err != nil {
		t.Fatal(err)
	}
	var found bool
	if role.Body, _, found = strings.Cut(role.Body, sharedHeading); !found {
		t.Fatalf("%s lacks the shared part", name)
	}
	return role
}

func wantError(t *testing.T, err error, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if err == nil || !strings.Contains(err.Error(), part) {
			t.Errorf("got the error %v, want one with %q", err, part)
		}
	}
}

func TestAnOverrideReadsTheSameHoweverItIsSaved(t *testing.T) {
	const clean = "---\nmodel: opus\ntools: Read, Bash\n---\n\nBe strict.\nBe fair.\n"
	const path = "roles/qa-specialist.md"
	want := ownPart(t, prompts.Library{}, "qa-specialist")
	want.Model, want.Tools, want.Body = "opus", []string{"Read", "Bash"}, "Be strict.\nBe fair."
	with := strings.NewReplacer
	for name, saved := range map[string]struct{ path, text string }{
		"clean":             {path, clean},
		"Windows line ends": {path, with("\n", "\r\n").Replace(clean)},
		"byte-order mark":   {path, "\ufeff" + clean},
		"blank first line":  {path, "\n" + clean},
		"trailing spaces":   {path, with("---\n", "--- \n", "opus", "opus  ").Replace(clean)},
		"capital keys":      {path, with("model", "Model", "tools", "TOOLS").Replace(clean)},
		"quotes, comment":   {path, with("opus", `"opus" # the best`).Replace(clean)},
		"flow list":         {path, with("Read, Bash", "[Read, Bash]").Replace(clean)},
		"block list":        {path, with(" Read, Bash", "\n  - Read\n  - Bash").Replace(clean)},
		"semicolons":        {path, with("Read, Bash", "Read;Bash;").Replace(clean)},
		"own name":          {path, with("model", "name: QA Specialist\nmodel").Replace(clean)},
		"empty values":      {path, with("model", "description:\ncalls:\nmodel").Replace(clean)},
		"file name's case":  {"roles/QA Specialist.MD", clean},
	} {
		t.Run(name, func(t *testing.T) {
			got := ownPart(t, home(t, map[string]string{saved.path: saved.text}), "qa-specialist")
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestWhatAnOverrideLeavesOutIsKept(t *testing.T) {
	for text, change := range map[string]func(*prompts.Role){
		"Be brief.\n\n---\n\nmodel: no\n":    func(r *prompts.Role) { r.Body = "Be brief.\n\n---\n\nmodel: no" },
		"---\n---\nBe brief.":                func(r *prompts.Role) { r.Body = "Be brief." },
		"---\n# model: no\n---\nBe brief.":   func(r *prompts.Role) { r.Body = "Be brief." },
		"---\nmodel: haiku\n---":             func(r *prompts.Role) { r.Model = "haiku" },
		"---\ntools: []\n---":                func(r *prompts.Role) { r.Tools = nil },
		"---\ndescription: >\n  A\n  b\n---": func(r *prompts.Role) { r.Description = "A b" },
	} {
		want := ownPart(t, prompts.Library{}, "reviewer")
		change(&want)
		got := ownPart(t, home(t, map[string]string{"roles/reviewer.md": text}), "reviewer")
		if diff := cmp.Diff(want, got); diff != "" {
			t.Errorf("%q (-want +got):\n%s", text, diff)
		}
	}
}

func TestANewRoleCanOnlyReadUntilItIsGivenMore(t *testing.T) {
	library := home(t, map[string]string{"roles/data-analyst.md": "Count things.", "roles/README.md": "Ours."})
	want := prompts.Role{
		Name: "data-analyst", Description: "The data-analyst of the studio.", Model: "inherit", Body: "Count things.",
		Tools: []string{"Read", "Grep", "Glob"}, Calls: []string{"status", "list_tasks", "get_task", "read_document"},
	}
	if diff := cmp.Diff(want, ownPart(t, library, "gaffer:data-analyst")); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if roles, err := library.Roles(); err != nil || len(roles) != len(embeddedRoles(t))+1 {
		t.Errorf("got %d roles and the error %v, want one more than are embedded", len(roles), err)
	}
}

func TestABrokenOverrideNamesTheFileAndLine(t *testing.T) {
	for name, broken := range map[string]struct{ text, line, cause string }{
		"empty":          {" \n", "1", "empty"},
		"never closed":   {"\n---\nmodel: opus\n\nBrief.", "2", "never ends"},
		"colon in value": {"---\nmodel: opus\ndescription: Use when: stuck\n---\nBrief.", "3", "quotes"},
		"open list":      {"---\r\nmodel: opus\r\ntools: [Read\r\n---\r\nBrief.", "3", "key: value"},
		"prose":          {"---\njust words\n---\nBrief.", "2", "key: value"},
		"misspelt key":   {"\n\n---\nmodle: opus\n---\nBrief.", "4", `no setting "modle"`},
		"key twice":      {"---\nmodel: opus\nModel: haiku\n---\nBrief.", "3", "twice"},
		"list for text":  {"---\nmodel: [opus, haiku]\n---\nBrief.", "2", "model takes one"},
		"map for list":   {"---\ntools:\n  Read: true\n---\nBrief.", "2", "tools takes names"},
		"another name":   {"---\nname: planner\n---\nBrief.", "2", "not the file's"},
		"no brief":       {"---\nmodel: opus\n---\n", "1", "no brief"},
	} {
		t.Run(name, func(t *testing.T) {
			library := home(t, map[string]string{"roles/analyst.md": broken.text})
			_, err := library.Roles()
			wantError(t, err, filepath.Join(library.Dir, "roles", "analyst.md")+":"+broken.line+": ", broken.cause)
			ownPart(t, library, "planner") // the other roles still load
		})
	}
}

func TestTwoFilesOfOneNameAreRefused(t *testing.T) {
	_, err := home(t, map[string]string{"templates/design brief.md": "a", "templates/design_brief.md": "b"}).Template("design-brief")
	wantError(t, err, "design brief.md", "design_brief.md", "keep one")
}

func TestTheConfiguredModelWins(t *testing.T) {
	library := home(t, map[string]string{"roles/qa-specialist.md": "---\nmodel: haiku\n---\n"})
	library.Models = map[string]string{"QA_Specialist": "Opus"}
	if got := ownPart(t, library, "qa-specialist").Model; got != "opus" {
		t.Errorf("got the model %s, want opus", got)
	}
	library.Models["tester"] = "opus"
	_, err := library.Roles()
	wantError(t, err, "models", `no role "tester"`, "qa-specialist")
}

func TestTemplatesAndPatternsAreReplacedAndAdded(t *testing.T) {
	library := home(t, map[string]string{
		"templates/ADR.md":       "\ufeff# By {{studio}}\r\n",
		"patterns/Our Way.md":    "Ours.\n",
		"patterns/._Our Way.md":  "left by a file manager",
		"patterns/our-way.md~":   "left by an editor",
		"patterns/old.md/one.md": "in a folder",
	})
	library.Studio = "Lantern"
	if got, err := library.Template("adr"); got != "# By Lantern\n" {
		t.Errorf("got the template %q and the error %v", got, err)
	}
	want := append(names(t, prompts.Library{}, "patterns"), "our-way")
	slices.Sort(want)
	if diff := cmp.Diff(want, names(t, library, "patterns")); diff != "" {
		t.Errorf("patterns (-want +got):\n%s", diff)
	}
	if got := read(t, library, "Patterns", "our-way.md"); got != "Ours.\n" {
		t.Errorf("got the pattern %q", got)
	}
}

func TestTheStudiosWordsStayText(t *testing.T) {
	for want, library := range map[string]prompts.Library{
		"You work for the studio.\n":                    {},
		"You work for Lantern. We build kiosks.\n":      {Studio: "Lantern", Identity: "We build kiosks.\n"},
		"You work for A&B {{identity}}. <{{studio}}>\n": {Studio: "A&B {{identity}}", Identity: "<{{studio}}>"},
	} {
		if !strings.Contains(read(t, library, "roles", "executor"), want) {
			t.Errorf("the role does not say %q", want)
		}
	}
}

func TestUnknownNamesListTheValidOnes(t *testing.T) {
	library := home(t, map[string]string{"private.md": "x", "secrets/key.md": "x", "patterns/ours.md": "x"})
	_, err := library.Role("tester")
	wantError(t, err, `no role "tester"`, "qa-specialist")
	_, err = library.Workflow("standup")
	wantError(t, err, `no workflow "standup"`, "retro")
	_, err = library.Template("invoice")
	wantError(t, err, `no template "invoice"`, "client-brief")
	_, err = library.Read("patterns", "../private")
	wantError(t, err, `no pattern "../private"`, "ours")
	_, err = library.Read("secrets", "key")
	wantError(t, err, `no folder "secrets"`, "patterns, roles, templates")
}
