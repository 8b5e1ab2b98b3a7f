package claude

import (
	"cmp"
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Ending says how a run ended.
type Ending string

// The endings. Only Finished is a success.
const (
	Finished       Ending = "finished"
	TurnLimit      Ending = "turn limit"
	OverBudget     Ending = "over budget"
	TimedOut       Ending = "timed out"
	Stalled        Ending = "stalled"
	Stopped        Ending = "stopped"         // by the caller, or by a signal from outside
	Transient      Ending = "transient fault" // the same run may well work later
	BadCredentials Ending = "bad credentials"
	NoCredit       Ending = "no credit"
	UsageLimit     Ending = "usage limit"
	Rejected       Ending = "rejected"   // the request is at fault, as with an unknown model
	Unreadable     Ending = "unreadable" // no result, or none in the schema's form
)

// Result is how a run ended and what it cost.
type Result struct {
	Ending Ending
	// Detail is for people: the agent's last words, or what went wrong.
	Detail string
	// Output fits [Launch.Schema]. Only a finished run has it.
	Output json.RawMessage
	// ResetsAt is when a usage limit lifts. It is zero if claude did not say.
	ResetsAt time.Time
	Spend
}

// outcome holds the fields of a result event.
type outcome struct {
	subtype string
	IsError json.RawMessage `json:"is_error"` // raw, so that only a plain false passes
	Reason  string          `json:"terminal_reason"`
	Status  int             `json:"api_error_status"`
	Text    string          `json:"result"`
	Errors  [1]string       `json:"errors"`
	Output  json.RawMessage `json:"structured_output"`
	Turns   int             `json:"num_turns"`
	Dollars float64         `json:"total_cost_usd"`
	Usage   usage           `json:"usage"`
}

func (s *stream) result(exit exit) Result {
	r := Result{Spend: s.spend()}
	o := s.outcome
	if o == nil {
		r.Ending, r.Detail = s.cutShort(exit), "claude ended without a result, with "+exit.message
		return r
	}
	r.Ending, r.Detail = s.ending(o), limit.Clip(cmp.Or(o.Errors[0], o.Text, o.Reason), limit.Note)
	switch {
	case r.Ending == UsageLimit:
		r.ResetsAt = s.rateLimit.reset(o.Text, time.Now())
	case r.Ending != Finished || s.launch.Schema == nil:
	case o.Output == nil || string(o.Output) == "null":
		r.Ending, r.Detail = Unreadable, "the agent ended without giving its result in the form that was asked for"
	default:
		r.Output = o.Output
	}
	return r
}

func (s *stream) spend() Spend {
	spend := s.meter.total
	spend.Estimated = true
	if s.outcome != nil {
		spend.Tokens = spend.Tokens.atLeast(s.outcome.Usage.tokens())
	}
	switch {
	case s.outcome == nil, s.outcome.aborted() && s.billed < spend.Dollars: // it omits a request that was cut off
		spend.Dollars = max(spend.Dollars, s.billed)
	default:
		spend.Dollars, spend.Estimated = s.billed, false
	}
	return spend
}

func (s *stream) cutShort(exit exit) Ending {
	switch {
	case !s.begun || s.garbled || exit.clean:
		return Unreadable
	case exit.terminated:
		return Stopped
	}
	return Transient
}

func (o *outcome) aborted() bool { return strings.HasPrefix(o.Reason, "aborted") }

func (s *stream) ending(o *outcome) Ending {
	apiError := func(kinds ...string) bool { return slices.Contains(kinds, s.apiError) }
	switch {
	case o.subtype == "error_max_turns" || o.Reason == "max_turns":
		return TurnLimit
	case o.subtype == "error_max_budget_usd" || o.Reason == "budget_exhausted":
		return OverBudget
	case o.aborted():
		return Stopped
	case o.subtype == "success" && string(o.IsError) == "false":
		if o.Turns == 0 || cmp.Or(o.Reason, "completed") != "completed" { // a hook ended it
			return Rejected
		}
		return Finished
	case string(o.IsError) != "true", o.subtype == "error_max_structured_output_retries":
		return Unreadable
	case apiError("billing_error") || o.Status == http.StatusPaymentRequired:
		return NoCredit
	case apiError("authentication_failed", "oauth_org_not_allowed", "account_on_hold", "verification_required", "cloud_credential_error"),
		o.Status == http.StatusUnauthorized, o.Status == http.StatusForbidden:
		return BadCredentials
	case apiError("rate_limit") || o.Status == http.StatusTooManyRequests || o.Reason == "blocking_limit":
		if s.rateLimit.Status == "rejected" || !noticeReset(o.Text, time.Now()).IsZero() {
			return UsageLimit
		}
		return Transient
	case apiError("invalid_request", "model_not_found"), o.Status == http.StatusBadRequest, o.Status == http.StatusNotFound:
		return Rejected
	}
	return Transient
}
