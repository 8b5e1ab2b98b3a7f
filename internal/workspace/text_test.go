package workspace

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
	"unicode/utf16"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func sample(name string) string { return string(must(os.ReadFile(filepath.Join("testdata", name)))) }

func swap(text string, oldNew ...string) string {
	for i := 0; i < len(oldNew); i += 2 {
		if !strings.Contains(text, oldNew[i]) {
			panic("the sample has no " + oldNew[i])
		}
	}
	return strings.NewReplacer(oldNew...).Replace(text)
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got error %v, want one with %q", err, want)
	}
}

// A saving is one way in which an editor stores text.
type saving struct{ name, lineEnd, encoding string }

var savings = []saving{
	{"Unix", "\n", ""}, {"Windows", "\r\n", ""}, {"old Mac", "\r", ""},
	{"marked UTF-8", "\r\n", "mark"}, {"UTF-16LE", "\r\n", "LE"}, {"UTF-16BE", "\n", "BE"},
}

func (s saving) of(text string) []byte {
	text = strings.ReplaceAll(text, "\n", s.lineEnd)
	switch s.encoding {
	case "":
		return []byte(text)
	case "mark":
		return []byte("\uFEFF" + text)
	}
	var raw []byte
	for _, unit := range utf16.Encode([]rune("\uFEFF" + text)) {
		if s.encoding == "LE" {
			unit = unit<<8 | unit>>8
		}
		raw = append(raw, byte(unit>>8), byte(unit))
	}
	return raw
}

func TestText(t *testing.T) {
	for _, s := range savings {
		for _, want := range []string{"", "a", "café 🙂\nnext\n"} {
			if got, err := Text(s.of(want)); got != want || err != nil {
				t.Errorf("%s: got %q, %v, want %q", s.name, got, err, want)
			}
		}
	}
	for _, raw := range []string{"caf\xe9", "\xef\xbb\xbfcaf\xe9", "a\x00b\x00", "\xff\xfea", "\xff\xfe\x00\xd8a\x00", "\xff\xfe\x00\x00a\x00\x00\x00"} {
		_, err := Text([]byte(raw))
		wantError(t, err, "save the file as UTF-8")
	}
}

func TestReadTextRefuses(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(
		os.WriteFile("large", make([]byte, limit.File+1), 0o600),
		os.WriteFile("latin", []byte("a\ncaf\xe9"), 0o600),
		syscall.Mkfifo("pipe", 0o600),
	); err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]string{"large": "large: the file is over", "latin": "latin: line 2", "pipe": "pipe is not a regular file"} {
		_, err := ReadText(name)
		wantError(t, err, want)
	}
	if _, err := ReadText("absent"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gave %v", err)
	}
}

func TestWriteKeepsWhatItReplaces(t *testing.T) {
	t.Chdir(t.TempDir())
	for _, content := range []string{"first", "first", "second", "second"} {
		if err := Write("specs/brief.md", content); err != nil {
			t.Fatal(err)
		}
	}
	wantError(t, Write("specs/brief.md", strings.Repeat("x", limit.File+1)), "over the limit")
	kept := must(filepath.Glob("specs/.history/brief.*.md"))
	if len(kept) != 1 || must(ReadText(kept[0])) != "first" || must(ReadText("specs/brief.md")) != "second" {
		t.Errorf("want the second text in place and only the first in the history, which has %v", kept)
	}
	for path, want := range map[string]fs.FileMode{"specs": 0o700, "specs/brief.md": 0o600} {
		if got := must(os.Stat(path)).Mode().Perm(); got != want {
			t.Errorf("%s has mode %v, want %v", path, got, want)
		}
	}
}

func TestPointCurrent(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(
		Write("CURRENT", "edited in a copy"), Write("sprint-002.md", "plan"),
		PointCurrent(".", "sprint-001.md"), PointCurrent(".", "sprint-002.md"), Write("CURRENT", "new plan"),
	); err != nil {
		t.Fatal(err)
	}
	wantError(t, PointCurrent(".", "../other.md"), "cannot point")
	if target := must(os.Readlink("CURRENT")); target != "sprint-002.md" || must(ReadText(target)) != "new plan" {
		t.Errorf("CURRENT points at %s, want sprint-002.md with the new plan", target)
	}
	if kept := must(os.ReadDir(".history")); len(kept) != 2 {
		t.Errorf("want both replaced texts in the history, got %v", kept)
	}
}

func TestSlug(t *testing.T) {
	for name, want := range map[string]string{
		"Acme Corp": "acme-corp", "Café Ñu": "cafe-nu", "Cafe\u0301": "cafe", "../../etc": "etc", " R&D_2 ": "r-d-2",
		"Новый Мир": "новый-мир", "がっこう": "がっこう", "हिन्दी": "हिन्दी", "한국": "한국", "..": "", "🙂": "",
	} {
		if got := Slug(name); got != want {
			t.Errorf("Slug(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestParseDate(t *testing.T) {
	for want, spellings := range map[string][]string{
		"2027-01-05": {"2027-01-05", "2027/1/5", "20270105", "5 Jan 2027", "January 5th, 2027", "05.01.2027", "5. 1. 2027", "5-JAN-27",
			"Tue, 05 Jan 2027 23:00:00 -0800", "2027-01-05T23:30:00.5Z", "Tuesday the 5th of January 2027 at 5pm", "2027年1月5日",
			"Tue Jan 5 10:00:00 CET 2027", "2027-01-05 (day 3)", "2027 Jan 5"},
		"2027-01-13": {"13/01/2027", "1/13/2027 9:30 AM", "13-01-2027"},
		"2027-02-02": {"2/2/2027"},
	} {
		for _, s := range spellings {
			if got, err := ParseDate(s); err != nil || got != must(time.Parse(time.DateOnly, want)) {
				t.Errorf("ParseDate(%q) = %v, %v, want %s", s, got, err, want)
			}
		}
	}
	_, err := ParseDate("01/02/2027")
	wantError(t, err, `"01/02/2027" is ambiguous; write 2027-02-01 or 2027-01-02`)
	for _, s := range []string{"", "soon", "2027-02-30", "5 Jan", "Jan 2027", "01/02/27", "13/13/2027", "before 2027-01-05"} {
		_, err := ParseDate(s)
		wantError(t, err, "YYYY-MM-DD")
	}
}

func TestParseNumber(t *testing.T) {
	for s, want := range map[string]float64{
		"92,5 %": 92.5, "92.5%": 92.5, "92,125%": 92.125, "1 234,5": 1234.5, "1\u202f234": 1234, "$1,234.50": 1234.5, "1.234,50 €": 1234.5,
		"1'234.5": 1234.5, "1,234,567": 1234567, "12,34,567": 1234567, "0,125": 0.125, "２": 2, ".5": 0.5, "−3": -3, "-$3": -3, "1.5E+03": 1500, "1.2340": 1.234,
	} {
		if got, err := ParseNumber(s); got != want || err != nil {
			t.Errorf("ParseNumber(%q) = %v, %v, want %v", s, got, err, want)
		}
	}
	for _, s := range []string{"1,234", "1.234"} {
		_, err := ParseNumber(s)
		wantError(t, err, "ambiguous; write 1234 for thousands or 1.2340 for decimals")
	}
	for _, s := range []string{"", "NaN", "Inf", "0x10", "1,2,3", "1 2", "5k", "1e999", "%"} {
		_, err := ParseNumber(s)
		wantError(t, err, "not a number")
	}
}
