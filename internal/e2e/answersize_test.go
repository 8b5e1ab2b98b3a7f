package e2e

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// costlyText has n characters, which grow when escaped or counted in bytes.
func costlyText(n int) string {
	return string([]rune(strings.Repeat("<\x01\"語😀>", n/6+1))[:n])
}

func wantWithinLimit(t *testing.T, answer any) {
	t.Helper()
	text, ok := answer.(string)
	if !ok {
		text = string(succeeded(json.Marshal(answer)))
	}
	if n := utf8.RuneCountInString(text); n > limit.Answer {
		t.Errorf("an answer has %d characters: %.300s", n, text)
	}
}

// measured is a door that checks the size of each answer.
type measured struct {
	rig.Door
	t *testing.T
}

func (m measured) Call(tool string, arguments args) rig.Result {
	m.t.Helper()
	result := m.Door.Call(tool, arguments)
	wantWithinLimit(m.t, result.Text)
	return result
}

// readAll follows offset to the end, and joins a field of each page.
func (m measured) readAll(tool string, arguments args, field string) string {
	m.t.Helper()
	var whole strings.Builder
	for {
		page := m.Call(tool, arguments)
		if whole.WriteString(page.Str(field)); !page.Has("offset") {
			return whole.String()
		}
		wantText(m.t, page.Str("next"), "offset")
		arguments["offset"] = page.Int("offset")
	}
}

func TestLongTextIsCutAndCanBeReadInFull(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	door := measured{s.Door, t}
	s.Door = door
	var criteria []string
	for i := range limit.Items {
		criteria = append(criteria, fmt.Sprintf("%02d%s", i, costlyText(limit.Criterion-2)))
	}
	description := costlyText(limit.Text)
	s.Call("enqueue_task", args{"title": strings.Repeat("<", limit.Title), "description": description, "acceptance": criteria})
	for range 12 {
		s.Call("update_task", args{"task": "T1", "note": costlyText(limit.Note)})
	}
	claim := s.Call("claim_task", nil)
	for _, cut := range []rig.Result{claim, s.Call("get_task", args{"task": "T1"}), s.Call("run_gate", args{"gate": "qa", "task": "T1"})} {
		wantText(t, cut.Str("shortened"), "get_task {show")
	}
	s.Call("update_task", args{"task": "T1", "claim": claim.Str("claim"), "action": "block", "note": strings.Repeat("<", limit.Note)})
	wantText(t, door.readAll("get_task", args{"task": "T1", "show": "text"}, "text"), description, strings.Join(criteria, "\n- "))
	if notes := strings.Count(door.readAll("get_task", args{"task": "T1", "show": "history"}, "history"), costlyText(limit.Note)); notes != 12 {
		t.Errorf("the history has %d whole notes, want 12", notes)
	}

	document := costlyText(limit.Document)
	for _, kind := range []string{"brief", "architecture", "handoff"} {
		s.Call("write_document", args{"kind": kind, "body": document})
	}
	if door.readAll("read_document", args{"kind": "handoff"}, "body") != document {
		t.Error("the pages of a document do not add up to it")
	}
	s.Call("status", args{"since": "1h"})
	s.Call("run_gate", args{"gate": "architecture"})

	s.MustGaffer("approve", "acme/shop", "brief", "--yes")
	session := s.Stdio(rig.Client{}).MCP
	for _, uri := range []string{"gaffer://tasks/T1", "gaffer://projects/acme/shop/brief"} {
		read := succeeded(session.ReadResource(t.Context(), &mcp.ReadResourceParams{URI: uri}))
		wantWithinLimit(t, read)
		wantText(t, read.Contents[0].Text, "has the rest")
	}
}

func TestAFullSprintIsListedInPages(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.Door = measured{s.Door, t}
	var tasks []args
	for i := range limit.SprintTasks {
		task := args{"key": fmt.Sprintf("%064d", i), "title": "hat " + costlyText(i%limit.Title*98/100), "priority": []string{"low", "critical", "normal"}[i%3]}
		tasks = append(tasks, task)
	}
	wantText(t, s.Call("plan_sprint", args{"goal": "Everything", "tasks": tasks}).Str("shortened"), "list_tasks")
	s.Refused("enqueue_task", args{"title": "One more", "sprint": "current"}, "500 tasks", "limit")
	for i := range 12 {
		s.Call("update_task", args{"task": fmt.Sprint("T", i*40+1), "action": "block", "note": costlyText(limit.Note)})
	}
	for _, request := range []args{{}, {"limit": 1_000}, {"query": "hat", "limit": limit.Page}} {
		var ids []string
		for more := true; more; {
			page := s.Call("list_tasks", request).Want("total", "500")
			ids = append(ids, page.Strs("tasks.#.id")...)
			if more = page.Has("cursor"); more {
				request["cursor"] = page.Str("cursor")
			}
		}
		if len(ids) != len(tasks) || len(slices.Compact(slices.Sorted(slices.Values(ids)))) != len(tasks) {
			t.Errorf("the pages of %v hold %d tasks, or some twice", request, len(ids))
		}
	}
	status := s.Call("status", args{"since": "1h"})
	wantText(t, status.Str("earlier"), "gaffer status --since")
	wantText(t, s.Call("status", nil).Text, "2 more tasks are blocked")
	if filed := strings.Count(s.MustGaffer("status", "--since", "1h"), " filed: "); filed != len(tasks) {
		t.Errorf("the audit trail shows %d tasks being filed", filed)
	}
	s.Call("close_sprint", args{"retro": "Too much."}).Want("carried.#", "500")
}

func TestHugeDiffsAndLogsComeInPages(t *testing.T) {
	t.Parallel()
	s := openShop(t, "cat noise; exit 1")
	door := measured{s.Door, t}
	s.Door = door
	task := s.claim(args{"title": "Make noise"})
	var lines []string
	for i := range 2_000 {
		lines = append(lines, fmt.Sprintf("%d <語\"😀>\n", i))
		if i%4 == 0 {
			task.Write(fmt.Sprintf("files/%060d", i), "x")
		}
	}
	task.Write("noise", strings.Join(lines, ""))

	refusal := succeeded(s.Try("commit", args{"claim": task.claim, "message": "Make noise"})).Text
	wantWithinLimit(t, refusal)
	wantText(t, refusal, lines[len(lines)-1], `show: "log"`)
	wantText(t, door.readAll("get_task", args{"task": task.id, "show": "log"}, "log"), strings.Join(lines, ""))
	wantText(t, door.readAll("get_task", args{"task": task.id, "show": "diff"}, "diff"), strings.Join(lines, "+"))
	s.Call("run_gate", args{"gate": "checks", "task": task.id}).Want("status", "failed")
	wantText(t, s.Call("run_gate", args{"gate": "qa", "task": task.id}).Str("shortened"), "diff")
}

func TestRefusalsDoNotEchoHugeInput(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	huge := strings.Repeat("a/", limit.Document)
	for tool, names := range map[string][]string{
		"status": {"project", "since", huge}, "list_tasks": {"state", "query", "cursor", "limit"}, "read_document": {"path", "kind"},
		"get_task": {"task"}, "run_gate": {"gate"}, "deliver": {"claim"}, "onboard_client": {"client"}, "claim_task": {"title"},
	} {
		for _, name := range names {
			// A refusal that is cut short would lose its next move.
			if result := succeeded(s.Try(tool, args{name: huge})); !result.Refused || len(result.Text) > 1_000 {
				t.Errorf("%s with a huge %.20s answers %d bytes: %.200s", tool, name, len(result.Text), result.Text)
			}
		}
	}
}
