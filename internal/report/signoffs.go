package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

type signOffs struct {
	Rows    []signOff
	Remarks []remark
}

type signOff struct {
	Gate, Signer, Day string
	Verdict           finding
	Stale             bool
}

type remark struct {
	Kind       finding
	Gate, Text string
}

func (q *quoter) signOffs(results []gate.Result) (all signOffs) {
	for _, r := range results {
		if !signed(r) {
			continue
		}
		name, verdict := q.gateName(r.Gate), verdictOf(r.Verdict)
		all.Rows = append(all.Rows, signOff{name, q.signer(r.Signature), day(r.Signature.CreatedAt.Local()), verdict, r.Status == state.StatusStale})
		if verdict.Notable {
			all.Remarks = append(all.Remarks, remark{verdict, name, q.note("the notes in "+sourceOf(r), r.Signature.Notes)})
		}
		for _, m := range r.Signature.Metrics {
			measured := fmt.Sprintf("%s = %g", q.note("a metric in "+sourceOf(r), m.Name), m.Value)
			all.Remarks = append(all.Remarks, remark{finding{Words: "Measured"}, name, measured})
		}
	}
	return all
}

func signed(r gate.Result) bool { return r.Signature.ID != 0 }

// sourceOf names a signature as the source of a quotation.
func sourceOf(r gate.Result) string {
	if r.Signature.TaskID == 0 {
		return "the project's " + r.Gate + " sign-off"
	}
	return fmt.Sprintf("the %s sign-off of %s", r.Gate, r.Signature.TaskID)
}

func (q *quoter) gateName(name string) string {
	if slices.Contains([]string{"qa", "ui", "ux", "dfm", "evt", "dvt", "pvt", "bom"}, name) {
		return strings.ToUpper(name)
	}
	return words.Capital(q.note("a gate's name in "+config.ProjectFile, name))
}

func verdictOf(v state.Verdict) finding {
	switch v {
	case state.VerdictConditions:
		return finding{"Approved with conditions", true}
	case state.VerdictWaived:
		return finding{"Waived", true}
	case state.VerdictBlocked:
		return finding{"Refused", true}
	}
	return finding{Words: "Approved"}
}

func (q *quoter) signer(s state.Signature) string {
	if s.Signer == state.Person {
		return "A person"
	}
	agent := "An AI agent"
	if role, _, ok := strings.Cut(s.Actor, " subagent "); ok && role != "" {
		agent += " as " + q.note("the name of a role", role)
	}
	return fmt.Sprintf("%s (%s)", agent, s.Signer)
}
