package claude

import (
	"encoding/json"
	"math"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// fails is how claude reports a failed request: as a success that is an error.
func fails(kind, fields string) string {
	return `{"type":"assistant","error":"` + kind + `"}` + "\n" +
		`{"type":"result","subtype":"success","is_error":true,"terminal_reason":"api_error","num_turns":1,` + fields + `}`
}

const limitHit = `{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":1800000000}}`

func TestEndings(t *testing.T) {
	for name, c := range map[string]struct {
		script string
		want   Ending
	}{
		"finished":        {finishes, Finished},
		"401":             {fails("unknown", `"api_error_status":401`) + "\nexit 1", BadCredentials},
		"429":             {fails("rate_limit", `"api_error_status":429`) + "\nexit 1", Transient},
		"529":             {fails("overloaded", `"api_error_status":529`) + "\nexit 1", Transient},
		"no credit":       {fails("billing_error", `"api_error_status":400`) + "\nexit 1", NoCredit},
		"no key":          {fails("authentication_failed", `"api_error_status":null`) + "\nexit 1", BadCredentials},
		"unknown model":   {fails("model_not_found", `"api_error_status":404`) + "\nexit 1", Rejected},
		"usage limit":     {limitHit + "\n" + fails("rate_limit", `"api_error_status":429`) + "\nexit 1", UsageLimit},
		"blocking limit":  {limitHit + "\n" + `{"type":"result","subtype":"success","is_error":true,"terminal_reason":"blocking_limit"}`, UsageLimit},
		"limit, yet done": {limitHit + "\n" + finishes, Finished},
		"limit in prose":  {says("limit reached, resets 5pm (UTC)") + "\n" + fails("overloaded", `"result":"resets 5pm (UTC)"`), Transient},
		"max turns":       {`{"type":"result","subtype":"error_max_turns","is_error":true,"terminal_reason":"max_turns"}` + "\nexit 1", TurnLimit},
		"max budget":      {`{"type":"result","subtype":"error_max_budget_usd","is_error":true,"terminal_reason":"budget_exhausted"}` + "\nexit 1", OverBudget},
		"SIGTERM":         {"exit 143", Stopped},
		"SIGINT":          {`{"type":"result","subtype":"error_during_execution","is_error":true,"terminal_reason":"aborted_tools"}`, Stopped},
		"prompt blocked":  {`{"type":"result","subtype":"success","is_error":false,"num_turns":0}`, Rejected},
		"error, exit 0":   {`{"type":"result","subtype":"success","is_error":true,"num_turns":1,"total_cost_usd":0}`, Transient},
		"error as text":   {`{"type":"result","subtype":"success","is_error":"true","num_turns":1}`, Unreadable},
		"last result":     {finishes + "\n" + fails("overloaded", `"api_error_status":529`), Transient},
		"went on, died":   {finishes + "\n" + says("More to do.") + "\nexit 1", Transient},
		"crashed":         {"complain out of memory\nexit 134", Transient},
		"only a claim":    {says("PROJECT_COMPLETE: " + finishes), Unreadable},
		"garbage":         {"<html>\n{\"type\":\n[1]\nexit 1", Unreadable},
		"noise, then end": {"warning\n" + `{"type":"new","message":7}` + "\n" + strings.Repeat("x", limit.AgentLine+9) + "\n" + finishes, Finished},
		"gaffer is down":  {`{"type":"system","subtype":"init","session_id":"s1","mcp_servers":[{"name":"gaffer","status":"failed"}]}` + "\nhang", Transient},
	} {
		t.Run(name, func(t *testing.T) {
			result, _ := run(t, scripted(t, begins, c.script))
			wantEnding(t, result, c.want)
		})
	}
}

func TestAProgramThatNeverBeginsShowsItsComplaint(t *testing.T) {
	result, _ := run(t, scripted(t, "complain unknown option", "exit 1"))
	wantEnding(t, result, Unreadable)
	if !strings.HasSuffix(result.Detail, "exit status 1: unknown option") {
		t.Errorf("detail %q", result.Detail)
	}
}

func TestOutputComesOnlyFromTheTypedField(t *testing.T) {
	for fields, want := range map[string]Ending{
		`"structured_output":{"score":96}`:                               Finished,
		`"result":"{\"score\":96}"`:                                      Unreadable,
		`"structured_output":null`:                                       Unreadable,
		`"structured_output":{"score":96},"terminal_reason":"max_turns"`: TurnLimit,
	} {
		l := scripted(t, begins, `{"type":"result","subtype":"success","is_error":false,"num_turns":1,`+fields+`}`)
		l.Schema = json.RawMessage(`{"type":"object"}`)
		result, _ := run(t, l)
		wantEnding(t, result, want)
		if (string(result.Output) == `{"score":96}`) != (want == Finished) {
			t.Errorf("%s gave output %s", fields, result.Output)
		}
	}
}

func TestEventsCountEachMessageOnce(t *testing.T) {
	l := scripted(t, begins,
		`{"type":"stream_event","event":{"type":"message_start","message":{"id":"a","model":"claude-sonnet-4-6","usage":{"input_tokens":1000}}}}`,
		uses("a", 1000), says("Testing."),
		`{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"make"}}]}}`,
		`{"type":"stream_event","event":{"type":"message_delta","usage":{"output_tokens":200}}}`,
		uses("b", 1000), finishes)
	var got []Event
	var transcript strings.Builder
	l.OnEvent, l.Transcript = func(e Event) { got = append(got, e) }, &transcript
	result, _ := run(t, l)
	want := []Event{
		Session{"s1"}, Spend{Tokens{Input: 1000}, 0.003, true}, Text{"Testing."}, ToolUse{Tool: "Bash", Command: "make"},
		Spend{Tokens{Input: 1000, Output: 200}, 0.006, true}, Spend{Tokens{Input: 2000, Output: 200}, 0.009, true},
	}
	if diff := cmp.Diff(want, got, cmpopts.EquateApprox(1e-9, 0)); diff != "" {
		t.Error(diff)
	}
	if want := (Spend{Tokens{Input: 2000, Output: 200}, 0.25, false}); result.Spend != want {
		t.Errorf("spent %+v", result.Spend)
	}
	if text := transcript.String(); !strings.HasSuffix(text, finishes+"\n") || strings.Contains(text, "stream_event") {
		t.Errorf("transcript:\n%s", text)
	}
}

func TestAnImpossibleCountOfTokensIsLeftOut(t *testing.T) {
	ends := strings.Replace(finishes, "{", `{"usage":{"cache_read_input_tokens":9223372036854775807,"cache_creation_input_tokens":1},`, 1)
	result, _ := run(t, scripted(t, begins, uses("a", 7), uses("b", math.MaxInt64), uses("c", -3), ends))
	if want := (Tokens{Input: 7, CacheWrite: 1}); result.Tokens != want {
		t.Errorf("spent %+v", result.Tokens)
	}
}

func TestAnOverspendingRunIsStoppedAndStillBilled(t *testing.T) {
	l := scripted(t, begins, uses("a", 100_000), uses("b", 100_000), "hang")
	l.Allowance = 0.50
	result, _ := run(t, l)
	wantEnding(t, result, OverBudget)
	if math.Abs(result.Dollars-0.60) > 1e-9 || !result.Estimated {
		t.Errorf("spent %+v", result.Spend)
	}
}
