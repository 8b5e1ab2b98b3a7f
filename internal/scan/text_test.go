package scan

import (
	"fmt"
	"strings"
	"testing"
)

func whats(t *testing.T, text string, rules Rules) string {
	t.Helper()
	findings, err := Text("text", text, rules)
	if err != nil {
		t.Fatal(err)
	}
	var all []string
	for _, f := range findings {
		all = append(all, f.What)
	}
	return strings.Join(all, " ")
}

func TestClientNames(t *testing.T) {
	rules := Rules{
		Names: []string{"acme-corp", "art", "muller", "mckinsey", "3m", "at-t", "apple", "go", "big-co", "big-co-labs", ""},
		Allow: []string{"GO", "AppleScript", "BigCo", ""},
	}
	for want, texts := range map[string][]string{
		"acme-corp": {
			"Acme Corp", "acme_corp", "AcmeCorp", "ACMECORP", "acmecorp", "www.acme-corp.com", "newAcmeCorpClient", "acmeCorpClient",
			"HTTPAcmeCorp", "ACME_CORP_URL", "acmecorp2", "for Acme\n// Corp", `"x\nacme corp"`, "Acme\u00a0Corp's", "AcmeCorp社",
		},
		"art":         {"art", "(Art)", "modernArt", "ARTClient", "src/main/java/com/example/billing/art/invoice/Reader.java", "TestRefusesToAddArtIfItIsNotOnTheList"},
		"muller":      {"Müller", "MÜLLER", "Mu\u0308ller GmbH"},
		"mckinsey":    {"McKinsey"},
		"3m":          {"for 3M."},
		"at-t":        {"AT&T"},
		"apple":       {"AppleScript by Apple"},
		"big-co-labs": {"Big Co Labs"},
		"": {
			"start", "artist", "SMART", "a rt", "arté", "arte\u0301", "art\u0301y", "acme", "acme corporation", "acme and corp", "13m", "",
			"go", "Go", "big co", "AppleScript", "applescript",
		},
	} {
		for _, text := range texts {
			if got := whats(t, text, rules); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestHashesNameNoClient(t *testing.T) {
	var lockfile strings.Builder
	for i := range uint64(3000) {
		fmt.Fprintf(&lockfile, "\"sha512-%s==\" #%s\n", random(i, base64Digits, 86), random(i, "0123456789abcdef", 40))
	}
	if got := whats(t, lockfile.String(), Rules{Names: []string{"art", "go", "ibm", "3m", "ace", "hp", "acme"}}); got != "" {
		t.Errorf("found %s", got)
	}
}

func TestHomePaths(t *testing.T) {
	rules := Rules{Homes: []string{"/rita", "/Users/dev/", "/", "", "/home/node", "/srv/ok"}, Allow: []string{"/srv/ok/"}}
	for want, texts := range map[string][]string{
		"/rita": {
			"/rita", "cd /rita/x", `"/rita"`, "PATH=/bin:/rita/bin", "file:///rita/x", "cc -I/rita/include", "It is in /rita.",
			`"a\n/rita/x"`, "echo >/rita/log", "<dir>/rita/x</dir>", "${DIR:-/rita}", "[a](/rita/a.md)",
		},
		"/Users/dev": {"/Users/dev", "at /Users/dev/app/main.js:1"},
		"": {
			"/ritaed", "app/rita/x", "./rita", "/rita-ca", "/rita.css", "</rita>", "${DIR}/rita", "https://example.com/rita", "http://rita/",
			"@/rita", "/Users/devon", "/Users/you", "/home/node/app", "/", "/srv/ok/x",
		},
	} {
		for _, text := range texts {
			if got := whats(t, text, rules); got != want {
				t.Errorf("%q: got %q, want %q", text, got, want)
			}
		}
	}
}

func TestOtherPeoplesHomes(t *testing.T) {
	for text, want := range map[string]int{
		"open /Users/pat/notes.txt": 1, "cd /home/pat/src/shop": 1, `"/home/pat/.ssh/config"`: 1, "/Users/sam/x": 0,
		`href="/home/about/team"`: 0, "GET /Users/2819/groups": 0, "/Users/you/code": 0, "/home/runner/work/x": 0, "example.com/Users/pat/x": 0,
	} {
		if got, err := Text("note", text, Rules{Allow: []string{"/Users/sam"}}); len(got) != want || err != nil {
			t.Errorf("%s: found %v (%v), want %d", text, got, err, want)
		}
	}
}

func TestRootOfAnImageIsNoHome(t *testing.T) {
	const superuser = "/" + "root"
	const text = "COPY a " + superuser + "/.cache\nCOPY /Users/dev/a b\n"
	got, err := Patch(diff(t, nil, files{"Dockerfile": text}), Rules{Homes: []string{superuser, "/Users/dev"}})
	if err != nil || len(got) != 1 || got[0].What != "/Users/dev" {
		t.Errorf("got %v, %v", got, err)
	}
}
