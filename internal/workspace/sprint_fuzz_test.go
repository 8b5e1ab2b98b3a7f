package workspace

import (
	"bytes"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

func markdown(seeds ...string) fuzz.Corpus {
	return fuzz.Corpus{Seeds: seeds, Rounds: 300, Words: []string{
		"\n", "\n\n", "\r", "\r\n", " ", "    ", "\t", "\u00a0", "\uFEFF", "é🙂", "|", `\|`, `\`, `"`, "'", "#", " # why", ": ", "- ", "> ", "1. ", "*", "`",
		"---\n", "===\n", "...\n", "```\n", "~~~\n", "<!--", "-->", "<br>", "<div>\n", "&lt;", "&#124;", "[x]", "null", "|\n  text\n", ">-\n",
		"# Plan\n", "## Backlog\n", "### Backlog\n", "## Risks\n", "## Retrospective\n", "|-|-|-|\n", "| ID | Task | Status |\n", "| T2 | Pay | TODO |\n",
		"status:", "closed_date:", quotedMark + "\n",
	}}
}

func sprintFiles() fuzz.Corpus {
	return markdown(
		sample("sprint.md"),
		"---\nstatus: active\n---\n## Backlog\n| ID | Task | Notes | Status |\n|-|-|-|-|\n| T2 | Pay | mine | TODO |\n",
		"---\nStatus: 'active' # mine\ngoal: |\n  two\n  lines\nclosed_date:\n---\nBacklog\n---\nStatus|Task|ID\n-|-|-\nwip|Pay|T2\n\n## Retrospective\n\nMine\n",
		"---\n---\n",
	)
}

func differ(what string, want, got any) error {
	if !reflect.DeepEqual(want, got) {
		return fmt.Errorf("%s (-want +got):\n%s", what, cmp.Diff(want, got))
	}
	return nil
}

// sameHoweverSaved reads a text in each encoding and with each line end.
func sameHoweverSaved[T any](text string, read func(raw []byte) (T, error)) error {
	want, wantErr := read([]byte(text))
	plain, err := Text([]byte(text))
	if err != nil || strings.HasPrefix(plain, "\uFEFF") {
		return differ("refused", err != nil, err != nil && wantErr != nil)
	}
	s := savings[len(text)%len(savings)]
	got, err := read(s.of(plain))
	return differ("saved as "+s.name, []any{want, fmt.Sprint(wantErr)}, []any{got, fmt.Sprint(err)})
}

func FuzzSprintReadsTheSameHoweverSaved(f *testing.F) {
	fuzz.Text(f, sprintFiles(), func(text string) error { return sameHoweverSaved(text, ParseSprint) })
}

func FuzzTaskFileReadsTheSameHoweverSaved(f *testing.F) {
	fuzz.Text(f, markdown(
		"---\nid: TASK-1\ntitle: 'It''s: a \"task\"'\nlabels: [a, b]\ndependencies:\n  - task-2\n---\n## Description\n\nText\n\n## Acceptance Criteria\n- [ ] #1 One\n  more\n",
		"---\nid: 7\ntitle: >-\n  Folded\n  title\nlabels:\n- a\n---\n",
	), func(text string) error { return sameHoweverSaved(text, ParseTaskFile) })
}

// An update is read back as it was given, changes no line that is not gaffer's, and is not made twice.
func FuzzSprintUpdate(f *testing.F) {
	update := Sprint{Status: "closed", Closed: january(28), Retrospective: "It went well.", Backlog: []Row{
		{ID: "T2", Task: "Paid", Status: Done}, {ID: "N9", Task: "Added", Status: Todo},
	}}
	fuzz.Text(f, sprintFiles(), func(text string) error {
		before, unreadable := ParseSprint([]byte(text))
		raw, refusal := UpdateSprint([]byte(text), update)
		if refusal != nil {
			return nil //nolint:nilerr // a refusal changes nothing
		}
		if err := keepsOthersLines([]byte(text), raw); err != nil {
			return err
		}
		if again, err := UpdateSprint(raw, update); !bytes.Equal(again, raw) {
			return fmt.Errorf("a second update made %q of %q: %w", again, raw, err)
		}
		if unreadable != nil {
			return nil //nolint:nilerr // there is no reading to compare with
		}
		after, err := ParseSprint(raw)
		if err != nil {
			return fmt.Errorf("the update %q cannot be read: %w", raw, err)
		}
		if !strings.Contains(after.Retrospective, update.Retrospective) || !slices.ContainsFunc(after.Backlog, func(r Row) bool { return strings.EqualFold(r.ID, "N9") }) {
			return fmt.Errorf("the update %q lacks the retrospective or the new row", raw)
		}
		before.Status, before.Closed, before.Retrospective = update.Status, update.Closed, after.Retrospective
		for _, s := range []*Sprint{&before, &after} {
			s.Backlog = slices.DeleteFunc(append([]Row{}, s.Backlog...), func(r Row) bool { return words.OneOf(strings.ToUpper(r.ID), "T2 N9") })
		}
		return differ(fmt.Sprintf("the update %q", raw), before, after)
	})
}

// keepsOthersLines wants each line of before in after, in order, but for the two values and the two rows.
func keepsOthersLines(before, after []byte) error {
	d, rest := must(parseDocument(before)), must(parseDocument(after)).lines
	values := slices.DeleteFunc(d.entries(), func(e entry) bool { return !words.OneOf(e.key, "status closeddate") })
	for i, l := range d.lines {
		owned := slices.ContainsFunc(splitRow(l.text).values(), func(cell string) bool { return words.OneOf(strings.ToUpper(bareID(storable(cell))), "T2 N9") })
		for _, e := range values {
			isComment := strings.HasPrefix(strings.TrimSpace(l.text), "#") && !e.isBlock()
			owned = owned || e.holds(i) && (i == e.start || !isComment && !strings.Contains(l.text, "goal: "))
		}
		if owned {
			continue
		}
		at := slices.IndexFunc(rest, func(kept line) bool { return kept.text == l.text && (kept.end == l.end || l.end == "") })
		if at < 0 {
			return fmt.Errorf("line %d is gone from %q", i+1, after)
		}
		rest = rest[at+1:]
	}
	return nil
}

func FuzzSprintKeepsUsersText(f *testing.F) {
	fuzz.Text(f, markdown("Pay | refund <b>&amp;</b>", "a: b # c", "### Well\n\n- one\n\n```\ncode\n```"), func(text string) error {
		want := sampleSprint()
		if text = storable(text); text == "" {
			return nil
		}
		want.Goal, want.Retrospective, want.Backlog[0].Task, want.Risks[0].Mitigation = text, text, text, text
		raw, err := FillSprint("", want)
		if err != nil {
			return err
		}
		got, err := ParseSprint(raw)
		return differ(fmt.Sprintf("%q, %v", raw, err), want, got)
	})
}

// Setting one cell of a table's row leaves the bytes of the others.
func FuzzTableRow(f *testing.F) {
	fuzz.Text(f, markdown("| a | b \\| c |  | <!-- d -->\nnew", "a|b\n*new* | text\\"), func(text string) error {
		typed, value, _ := strings.Cut(storable(text), "\n")
		old := splitRow(typed)
		if old.String() != typed {
			return fmt.Errorf("the row joins up as %q", old)
		}
		for position := range len(old.cells) + 1 {
			row := splitRow(typed)
			row.set(position, storable(value))
			want := append(old.values(), "", "")
			want[position] = storable(value)
			got := append(splitRow(row.String()).values(), "", "", "")
			if err := differ(fmt.Sprintf("cell %d of %q", position, row), want, got[:len(want)]); err != nil {
				return err
			}
		}
		return nil
	})
}
