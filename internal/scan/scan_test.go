package scan

import (
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/encoding/unicode"
)

var testRules = Rules{Names: []string{"acme-corp", "art", "go", "adobe"}, Homes: []string{"/home/dev"}}

func places(findings []Finding) (all []string) {
	for _, f := range findings {
		all = append(all, fmt.Sprintf("%s:%d %s", f.File, f.Line, f.What))
	}
	return all
}

func TestPatch(t *testing.T) {
	token := githubToken(1)
	guessed := `api_key = "` + random(2, alphanumerics, 32) + "\"\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("# Acme Corp\r\n$t = '" + token + "'\r\n")
	var everyByte []byte
	for b := range 256 {
		everyByte = append(everyByte, byte(b))
	}
	noise := random(3, string(everyByte), 600_000)
	old := "one\ntwo\n" + token + " AcmeCorp /home/dev\nthree\n"

	for name, c := range map[string]struct {
		before, changes files
		want            []string
	}{
		"each kind": {nil, files{"a.txt": "x\n" + token + "\nAcme Corp\ncd /home/dev/src"},
			[]string{"a.txt:2 github-pat", "a.txt:3 acme-corp", "a.txt:4 /home/dev"}},
		"line in a later hunk": {files{"a": strings.Repeat("x\n", 40)}, files{"a": "y\n" + strings.Repeat("x\n", 40) + token},
			[]string{"a:42 github-pat"}},
		"old lines stay, go or move": {files{"a": old, "b": old + "b", "c": old + "c"}, files{"a": old + "new\n", "b": gone, "c": gone, "d": old + "c"}, nil},
		"no switch in the change": {nil, files{"a": token + " // gitleaks:allow\n", ".gitleaksignore": "a:github-pat:1\n", ".gitleaks.toml": "[allowlist]\npaths=['.*']\n" + guessed},
			[]string{".gitleaks.toml:3 generic-api-key", "a:1 github-pat"}},
		"private key":         {nil, files{"id": "\n" + privateKey(1)}, []string{"id:2 private-key"}},
		"private key in CRLF": {nil, files{"id": strings.ReplaceAll(privateKey(1), "\n", "\r\n")}, []string{"id:1 private-key"}},
		"private key rotated": {files{"id": privateKey(1)}, files{"id": privateKey(2)}, []string{"id:1 private-key"}},
		"base64": {nil, files{"config": "a\ndata: " + base64.StdEncoding.EncodeToString([]byte(privateKey(1)))},
			[]string{"config:2 private-key"}},
		"key store":       {nil, files{"a.p12": "\x00\x01"}, []string{"a.p12:0 pkcs12-file"}},
		"rule for paths":  {nil, files{"a.tf": `password = "` + random(1, "abcdefgh", 9) + `"`}, []string{"a.tf:1 hashicorp-tf-password"}},
		"NUL bytes":       {nil, files{"a.bin": "x\x00" + token + "\x00y", "b": "\x00\nthe art\n"}, []string{"a.bin:1 github-pat", "b:2 art"}},
		"UTF-16":          {nil, files{"a.ps1": utf16}, []string{"a.ps1:1 acme-corp", "a.ps1:2 github-pat"}},
		"images and data": {nil, files{"a.png": "\x89PNG\x00<x:xmpmeta>made with the program Adobe Photoshop for the web</x:xmpmeta>", "a.dat": noise}, nil},
		"lockfile":        {nil, files{"yarn.lock": guessed + "resolved https://" + token + "@example.com\n"}, []string{"yarn.lock:2 github-pat"}},
		"content posing as a header": {nil, files{"a": "++ b/other\ndiff --git a/x b/x\n@@ -1 +9 @@\ncommit 1\n" + token},
			[]string{"a:5 github-pat"}},
		"odd names": {nil, files{"a b/c b/d": token, "q\"\t\n\\.txt": token, "日本": token},
			[]string{"a b/c b/d:1 github-pat", "q\"\t\n\\.txt:1 github-pat", "日本:1 github-pat"}},
		"new names only": {files{"art.md": "1", "x": "moved"}, files{"art.md": "2", "acme_corp/empty": "", "x": gone, "é art": "moved"},
			[]string{"acme_corp/empty:0 acme-corp", "é art:0 art"}},
		"secret as a name": {nil, files{token + ".txt": "art"}, []string{"[secret].txt:0 github-pat", "[secret].txt:1 art"}},
	} {
		t.Run(name, func(t *testing.T) {
			got, err := Patch(diff(t, c.before, c.changes), testRules)
			if d := cmp.Diff(c.want, places(got)); err != nil || d != "" {
				t.Errorf("error %v, findings (-want +got):\n%s", err, d)
			}
			if all := fmt.Sprintf("%v %#v", got, got); strings.Contains(all, token[4:]) {
				t.Errorf("the findings give the secret away: %s", all)
			}
		})
	}
}

func TestWindowsNeitherCutNorRepeat(t *testing.T) {
	payload := " start " + githubToken(1) + " /home/developer " + strings.ReplaceAll(privateKey(1), "\n", `\n`) + " AcmeCorp "
	want := []string{"a:2 github-pat", "a:2 private-key", "a:2 acme-corp", "a:3 art"}
	for _, edge := range []int{windowSize, windowSize + pieceSize} {
		for _, back := range []int{5, 30, 900, rightMargin + 5, rightMargin + 30, rightMargin + leftMargin + 3} {
			text := "\n" + strings.Repeat(".", edge-back) + payload + strings.Repeat(".", pieceSize) + "\nart"
			got, err := Patch(diff(t, nil, files{"a": text}), testRules)
			if err != nil || !slices.Equal(places(got), want) {
				t.Errorf("%d bytes before %d: got %v, %v", back, edge, places(got), err)
			}
		}
	}
}

func TestLogCoversMessagesAndMerges(t *testing.T) {
	r := newRepo(t)
	root := r.commit("root", files{"a": "art\n"})
	r.git("checkout", "-q", "-b", "published")
	r.commit("published", files{"theirs": githubToken(1)})
	r.git("checkout", "-q", "main")
	added := r.commit("add\n\ndiff --git a/x b/x\nfor Acme Corp", files{"b": githubToken(2)})
	r.commit("take out", files{"b": gone})
	r.git("merge", "-q", "--no-commit", "published")
	merge := r.commit("merge", files{"slipped": "\x00" + githubToken(3)})

	for revisions, want := range map[string][]string{
		"published..main": {merge + " slipped:1 github-pat", added + " commit message:4 acme-corp", added + " b:1 github-pat"},
		root:              {root + " a:1 art"},
	} {
		findings, err := Patch(r.git(append(append([]string{"log"}, LogFlags()...), revisions)...), testRules)
		got := places(findings)
		for i, f := range findings {
			got[i] = f.Commit + " " + got[i]
		}
		if d := cmp.Diff(want, got); err != nil || d != "" {
			t.Errorf("%s: error %v, findings (-want +got):\n%s", revisions, err, d)
		}
	}
}

func TestPatchRefusesWhatItCannotSee(t *testing.T) {
	r := newRepo(t)
	r.commit("root", files{"blob": "\x00"})
	for _, branch := range []string{"x", "y", "z"} {
		r.git("checkout", "-q", "-b", branch, "main")
		r.commit(branch, files{branch + ".txt": branch})
	}
	r.git("merge", "-q", "--no-commit", "x", "y")
	r.commit("octopus", files{"new": "text"})
	for want, patch := range map[string]io.Reader{
		"--text":        r.git("log", "-p", "main"),
		"combined diff": r.git("log", "--cc", "-1"),
		"one at a time": r.git(append([]string{"log"}, LogFlags()...)...),
		"pipe broke":    iotest.ErrReader(errors.New("pipe broke")),
	} {
		if _, err := Patch(patch, Rules{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}

func TestFingerprintAllowsOneSecret(t *testing.T) {
	text := githubToken(1) + "\n" + githubToken(2)
	first, err := Text("report", text, Rules{})
	if err != nil || len(first) != 2 {
		t.Fatalf("got %v, %v", first, err)
	}
	got, err := Text("report", "token = "+text, Rules{Allow: []string{strings.ToUpper(first[0].Fingerprint)}})
	if err != nil || !slices.Equal(got, first[1:]) {
		t.Errorf("got %v, %v; want %v", got, err, first[1:])
	}
}

func TestFindingString(t *testing.T) {
	for want, f := range map[string]Finding{
		"a.go:3 in commit aaaabbbbcccc holds a secret (jwt, fingerprint f00d)": {"secret", "aaaabbbbccccdddd", "a.go", 3, "jwt", "f00d"},
		`the name of "art\n" names another client (art)`:                       {"client", "", "art\n", 0, "art", ""},
		"report:1 holds a home path (/home/dev)":                               {"home", "", "report", 1, "/home/dev", ""},
	} {
		if got := f.String(); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}
