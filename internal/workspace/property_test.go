package workspace

import (
	"flag"
	"fmt"
	"strings"
	"testing"

	"github.com/goccy/go-yaml"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"
)

// check runs a property with a fixed seed, unless -rapid.seed gives another.
func check(t *testing.T, property func(*rapid.T)) {
	if seed := flag.Lookup("rapid.seed").Value; seed.String() == "0" {
		if err := seed.Set("1"); err != nil {
			t.Fatal(err)
		}
	}
	rapid.Check(t, property)
}

func oneFrom[T any](t *rapid.T, choices ...T) T { return rapid.SampledFrom(choices).Draw(t, "choice") }

// awkwardText is made of all that means something to Markdown or YAML.
func awkwardText(t *rapid.T) string {
	pieces := []string{"a", " ", "\n", "\t", "|", `\`, `"`, "'", "#", "## Risks", "---", "<br>", "<!--", "&lt;", "&", "```", "~~", "*", "_", "[", ": ", ">", "null", "é🙂", "\x1b", "\u2028"}
	text := strings.TrimSpace(strings.Join(rapid.SliceOfN(rapid.SampledFrom(pieces), 1, 8).Draw(t, "text"), ""))
	if text == "" {
		return "a"
	}
	return text
}

func TestUsersTextRoundTrips(t *testing.T) {
	check(t, func(t *rapid.T) {
		want := sampleSprint()
		for _, field := range []*string{&want.Goal, &want.Client, &want.Retrospective, &want.Milestones[0].Name, &want.Backlog[0].Task, &want.Risks[0].Mitigation} {
			*field = awkwardText(t)
		}
		raw := must(FillSprint(oneFrom(t, "", "# Plan", "---\ngoal: |\n  old\n---\n## Retrospective\n\n## Risks\n"), want))
		if diff := cmp.Diff(want, must(ParseSprint(raw))); diff != "" {
			t.Fatalf("%s\n%s", raw, diff)
		}
		var front struct{ Goal string }
		if err := yaml.Unmarshal([]byte(strings.Split(string(raw), "\n---\n")[0]), &front); err != nil || front.Goal != want.Goal {
			t.Fatalf("as YAML the goal is %q, %v", front.Goal, err)
		}
		want.Backlog[0].Task = awkwardText(t)
		if diff := cmp.Diff(want, must(ParseSprint(must(UpdateSprint(raw, want))))); diff != "" {
			t.Fatal(diff)
		}
	})
}

// The file is built twice, with the old and the new values, so the expected bytes owe nothing to the code under test.
func TestUpdateSprintChangesNoOtherByte(t *testing.T) {
	check(t, func(t *rapid.T) {
		var before, after string
		both := func(text string) { before, after = before+text, after+text }
		changed := func(old, updated string) { before, after = before+old, after+updated }
		noise := func() {
			both(oneFrom(t, "", "\nÜber 🙂  \n\n", "\n<!--\n| T0 | hidden |\n-->\n\n", "\n~~~\n## Backlog\n| ID | Status |\n|-|-|\n| T0 | TODO |\n~~~\n\n", "\n- [ ] status: active\n\n"))
		}
		both("---\n" + oneFrom(t, "", "# note\n", "goal: a: b\n", "extra:\n  status: mine\n", "end_date: 01/02/2027\n") + oneFrom(t, "status: ", "Status :   "))
		changed("active", "closed")
		both(oneFrom(t, "", "  # why") + "\nclosed_date:")
		changed(oneFrom(t, "", " null", ` ""`), " 2027-01-28")
		both(oneFrom(t, "", " # when") + "\n---\n")
		noise()
		both(oneFrom(t, "## Sprint Backlog\n", "BACKLOG\n-------\n"))
		noise()

		columns := rapid.Permutation([]string{"ID", "Task", "Status", "Owner", "Notes"}).Draw(t, "columns")
		both("|" + strings.Join(columns, "|") + "|\n|---|:--|--:|---|---|")
		update := Sprint{Status: "closed", Closed: january(28)}
		for i := range rapid.IntRange(0, 5).Draw(t, "rows") {
			id, owned := fmt.Sprint("T", i), oneFrom(t, true, false)
			old := map[string]string{"ID": id, "Task": "old", "Status": oneFrom(t, "to do", "?"), "Owner": "*me*", "Notes": oneFrom(t, "", `a\|b`, "<i>&amp;")}
			updated := map[string]string{}
			if owned {
				updated = map[string]string{"Task": "new", "Status": Done}
				update.Backlog = append(update.Backlog, Row{ID: id, Task: "new", Status: Done})
			}
			both(oneFrom(t, "\n", "\n\n", "\n<!-- note -->\n", "\n  ") + "|")
			for _, name := range columns {
				both(oneFrom(t, "", " ", " \t"))
				if value, ok := updated[name]; ok {
					changed(old[name], value)
				} else {
					both(old[name])
				}
				both(oneFrom(t, "|", "   |"))
			}
			both(oneFrom(t, "", " ", " <!-- mine -->"))
		}
		if oneFrom(t, true, false) {
			update.Backlog = append(update.Backlog, Row{ID: "N", Task: "added", Status: Todo})
			changed("", "\n| "+swap(strings.Join(columns, " | "), "ID", "N", "Task", "added", "Status", Todo, "Owner", "", "Notes", "")+" |")
		}
		both(oneFrom(t, "", "\n", "\n\n## Archive\n| ID | Task | Status |\n|-|-|-|\n| T0 | old | TODO |\n"))

		s := oneFrom(t, savings...)
		for _, from := range []string{before, after} {
			if diff := cmp.Diff(string(s.of(after)), string(must(UpdateSprint(s.of(from), update)))); diff != "" {
				t.Fatal(diff)
			}
		}
	})
}
