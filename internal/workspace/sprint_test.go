package workspace

import (
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func january(day int) time.Time { return time.Date(2027, 1, day, 0, 0, 0, 0, time.UTC) }

func sampleSprint() Sprint {
	return Sprint{
		Number: 3, Status: "active", Start: january(13), End: january(27),
		Client: "acme", Project: "shop", Goal: "Phase 2: café checkout, fix #12",
		Milestones: []Milestone{{"Beta", january(20), "qa", "Cards work"}},
		Backlog: []Row{
			{"T1", "Beta", "Cart", "backend", "2d", nil, "#4", Done},
			{"T2", "Beta", "Pay | refund", "backend", "3d", []string{"T1"}, "", InProgress},
			{"X1", "", "Ring the bank", "pm", "", []string{"T1", "T2"}, "", "waiting on them"},
		},
		Risks:         []Risk{{"Late keys", "High", "Medium", "Sandbox"}},
		Retrospective: "### What Went Well",
	}
}

func TestSprintAsPeopleTypeIt(t *testing.T) {
	const goal = "Phase 2: café checkout, fix #12 # agreed"
	for name, change := range map[string][]string{
		"clean":         nil,
		"letter case":   {"start_date", "Start Date", "status: active", "STATUS: Active", "## Risks", "## RISKS", "| ID | Mile", "| Id | mile"},
		"dates":         {"2027-01-13", `"13.01.2027"`, "2027-01-20", "Wed 20th Jan 2027", "closed_date:", "closed_date: null"},
		"statuses":      {"| DONE", "| ✅ Done", "IN_PROGRESS", "in progress"},
		"blank rows":    {"| T2 |", "\n| | | | | | | | TODO |\n<!-- later -->\n| **T2** |"},
		"semicolons":    {"T1, T2", "T1; T2"},
		"quoted goal":   {goal, "'Phase 2: café checkout, fix #12'"},
		"folded goal":   {goal, ">- # agreed\n  Phase 2: café checkout, fix\n  #12"},
		"deep nesting":  {"## Milestones", strings.Repeat("- ", 500) + "a\n\n## Milestones"},
		"table title":   {"\n| Risk |", "Known so far:\n| Risk |"},
		"rule below":    {"on them |\n", "on them |\n---\n"},
		"headings":      {"## Risks", "3. Risks and mitigations\n---", "## Milestones", "## 🎯 Milestones"},
		"no heading":    {"\n## Risks", "\n## Worries"},
		"no outer pipe": {"| Late keys | High | Medium | Sandbox |", "Late keys|High|Medium|Sandbox"},
		"two tables":    {"| X1 | | Ring the bank | pm | | T1, T2 | |", "\n### Ours\n\n| ID | Owner | Task | Depends on | Status |\n|-|-|-|-|-|\n| X1 | pm | Ring the bank | T1, T2 |"},
	} {
		for _, s := range savings {
			raw := s.of(swap(sample("sprint.md"), change...))
			got, err := ParseSprint(raw)
			if diff := cmp.Diff(sampleSprint(), got); diff != "" {
				t.Errorf("%s, %s: %v\n%s", name, s.name, err, diff)
			}
			if same, err := UpdateSprint(raw, sampleSprint()); string(same) != string(raw) {
				t.Errorf("%s, %s: an update with nothing new gave %v\n%s", name, s.name, err, same)
			}
		}
	}
}

func TestParseSprintNamesTheLine(t *testing.T) {
	for want, change := range map[string][]string{
		`line 25: the date "01/02/2027" is ambiguous`: {"2027-01-20", "01/02/2027"},
		`line 2: "three" is not a sprint number`:      {"number: 3", "number: three"},
		`line 7: "status" is set twice`:               {"client: acme", "status: closed"},
		"line 1: the front matter is missing":         {"agreed\n---", "agreed"},
		"line 32: the row has more cells":             {`\|`, "|"},
		`line 37: the table under "Risks" has no`:     {"| Risk |", "| Worry |"},
	} {
		_, err := ParseSprint([]byte(swap(sample("sprint.md"), change...)))
		wantError(t, err, want)
	}
}

func TestUpdateSprint(t *testing.T) {
	before := swap(sample("sprint.md"), "2027-01-20", "01/02/2027")
	want := swap(before,
		"status: active ", "status: closed ", "closed_date:", "closed_date: 2027-01-28",
		`Pay \| refund | backend | 3d | T1 | | IN_PROGRESS`, "Pay<br>&lt;b> | backend | 3d |  | #5 | DONE",
		"on them |\n", "on them |\n| T3 |  | Ship |  |  | T1, T2 |  | TODO |\n",
		"## Retrospective\n", "## Retrospective\n\nWell\n")
	update := Sprint{Status: "closed", Closed: january(28), Goal: "not gaffer's to change", Retrospective: "Well", Backlog: []Row{
		{ID: "t2", Task: "Pay\n<b>", PR: "#5", Status: Done},
		{ID: "T3", Task: "Ship", Dependencies: []string{"T1", "T2"}, Status: Todo},
	}}
	if diff := cmp.Diff(want, string(must(UpdateSprint([]byte(before), update)))); diff != "" {
		t.Error(diff)
	}

	_, err := UpdateSprint([]byte(swap(before, `\|`, "|")), update)
	wantError(t, err, "line 32: the row has more cells")
	_, err = UpdateSprint([]byte(swap(before, "```\n\n## Mile", "\n## Mile")), update)
	wantError(t, err, "code fence")
}

func TestRetrospectiveStaysInItsSection(t *testing.T) {
	const plan = "---\nstatus: active\n---\n## Retrospective\n## Risks\n| Risk |\n|---|\n| Real |\n"
	for _, retro := range []string{"### Fine\n\n- a", "# Title\n\n## Risks\n| Risk |\n|---|\n| Fake |", "Risks\n---", "```\nopen", "<!-- open", quotedMark + "\n> a"} {
		once := must(UpdateSprint([]byte(plan), Sprint{Retrospective: retro}))
		want := Sprint{Status: "active", Risks: []Risk{{Risk: "Real"}}, Retrospective: retro}
		if diff := cmp.Diff(want, must(ParseSprint(once))); diff != "" {
			t.Error(diff)
		}
		if twice := must(UpdateSprint(once, want)); string(twice) != string(once) {
			t.Errorf("added twice:\n%s", twice)
		}
	}
}

func TestFillSprintCompletesTheTemplate(t *testing.T) {
	const template = "---\ngoal: [One sentence] # short\n---\n## Backlog\n\n| Status | Notes | ID |\n|---|---|---|\n\n## Retrospective\n"
	got := string(must(FillSprint(template, sampleSprint())))
	for _, want := range []string{
		"goal: \"Phase 2: café checkout, fix #12\" # short\n", "|---|---|---|\n| DONE |  | T1 |\n",
		"| Late keys | High | Medium | Sandbox |\n\n## Retrospective\n",
	} {
		if !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestUpdateSprintOfAnUntidyFile(t *testing.T) {
	const table = "---\n---\nID | Task | Notes | Status\n-|-|-|-\n"
	closed, done := Sprint{Status: "closed"}, Sprint{Backlog: []Row{{ID: "T1", Task: "Pay", Status: Done}}}
	for name, c := range map[string]struct {
		before string
		update Sprint
		after  string
	}{
		"an indented first key":    {"---\n client: acme\ngoal: Pay\n---\n", closed, "---\n client: acme\ngoal: Pay\nstatus: closed\n---\n"},
		"an indented later key":    {"---\nstatus: active\n  goal: Pay\n---\n", closed, "---\nstatus: closed\n  goal: Pay\n---\n"},
		"a stray line":             {"---\nstatus:\n:goal:\n Pay\n---\n", closed, "---\nstatus: closed\n:goal:\n Pay\n---\n"},
		"a key typed twice":        {"---\nstatus: active\nStatus: active\n---\n", closed, "---\nstatus: closed\nStatus: closed\n---\n"},
		"a comment in the value":   {"---\nstatus:\n  # why\n  active\n---\n", closed, "---\nstatus: closed\n  # why\n---\n"},
		"a short row ending in \\": {table + `T1 | Pay | C:\`, done, table + `T1 | Pay | C:\ | DONE |`},
	} {
		if got, err := UpdateSprint([]byte(c.before), c.update); string(got) != c.after {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}
