package report

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// proof adds a delivery's summary, criteria, checks and sign-offs, and each reservation. It has no headings of its own.
func (p *page) proof(d delivery) {
	id := d.ID.String()
	if len(d.proof) == 0 {
		p.block("No checks or sign-offs are on record for %s.", id)
		return
	}
	if strings.TrimSpace(d.Summary) != "" {
		p.block("Summary: %s", p.quote("the summary of "+id, d.Summary))
	}
	var files, flags []string
	for _, file := range d.Files {
		files = append(files, p.quote("a file's name in "+id, file))
	}
	if len(files) > 0 {
		p.block("Documents: %s", strings.Join(files, ", "))
	}
	p.criteria(d.proof)
	p.checks(d.proof)
	p.signatures(d.proof)
	for _, flag := range d.Flags {
		flags = append(flags, "In "+p.quote("a file's name in "+id, flag))
	}
	p.list("**This change weakens or alters the tests:**", flags)
}

func (p *page) criteria(results []gate.Result) {
	started := false
	for _, r := range results {
		for _, answer := range r.Signature.Answers {
			if !started {
				started = true
				p.table("Acceptance criterion", "Result", "Evidence")
			}
			met := "**Not met**"
			if answer.Met {
				met = "Met"
			}
			p.row(p.quote("a criterion in "+signOff(r), answer.Criterion), met, p.quote("the evidence in "+signOff(r), answer.Evidence))
		}
	}
}

func (p *page) checks(results []gate.Result) {
	home, _ := os.UserHomeDir() // with no home there is none to shorten
	for _, r := range results {
		if len(r.Job.Steps) == 0 {
			continue
		}
		p.block("Run on %s against the exact files delivered (git tree `%.12s`):", day(r.Job.FinishedAt.Local()), r.Job.Tree)
		p.table("Automated check", "Result", "Duration")
		for _, step := range r.Job.Steps {
			// A check with no name goes by its command, which may name a program in the home.
			name := step.Name
			if len(home) > 1 {
				name = strings.ReplaceAll(name, home+"/", "~/")
			}
			result := "Passed"
			if len(step.Known) > 0 {
				result = "**Passed but for known failures**"
			} else if step.Exit != 0 {
				result = fmt.Sprintf("**Exit code %d**", step.Exit)
			}
			if step.Reused {
				result += ", in an earlier run on the same inputs"
			}
			p.row(p.quote("a check in "+config.ProjectFile, name), result, duration(step.Millis))
		}
		var caveats []string
		for _, caveat := range r.Caveats {
			caveats = append(caveats, p.quote("a test's name", caveat))
		}
		p.list("**The checks do not prove these:**", caveats)
	}
}

func duration(millis int64) string {
	if millis >= 1000 {
		millis -= millis % 100
	}
	return (time.Duration(max(1, millis)) * time.Millisecond).String()
}

func (p *page) signatures(results []gate.Result) {
	if !slices.ContainsFunc(results, signed) {
		return
	}
	p.table("Sign-off", "Verdict", "Signed by", "Date")
	var remarks []string
	for _, r := range results {
		if !signed(r) {
			continue
		}
		name, verdict := p.gateName(r.Gate), verdictWords(r.Verdict)
		if r.Status == state.StatusStale {
			verdict += ", but **changed since**"
		}
		p.row(name, verdict, p.signer(r.Signature), day(r.Signature.CreatedAt.Local()))
		if r.Verdict != state.VerdictApproved {
			remarks = append(remarks, fmt.Sprintf("%s (%s): %s", verdictWords(r.Verdict), name, p.quote("the notes in "+signOff(r), r.Signature.Notes)))
		}
		for _, m := range r.Signature.Metrics {
			remarks = append(remarks, fmt.Sprintf("Measured (%s): %s = %g", name, p.quote("a metric in "+signOff(r), m.Name), m.Value))
		}
	}
	p.list("", remarks)
}

func signed(r gate.Result) bool { return r.Signature.ID != 0 }

// signOff names a signature as the source of a quotation.
func signOff(r gate.Result) string {
	if r.Signature.TaskID == 0 {
		return "the project's " + r.Gate + " sign-off"
	}
	return fmt.Sprintf("the %s sign-off of %s", r.Gate, r.Signature.TaskID)
}

func (p *page) gateName(name string) string {
	if slices.Contains([]string{"qa", "ui", "ux", "dfm", "evt", "dvt", "pvt", "bom"}, name) {
		return strings.ToUpper(name)
	}
	return capital(p.quote("a gate's name in "+config.ProjectFile, name))
}

func verdictWords(v state.Verdict) string {
	switch v {
	case state.VerdictConditions:
		return "**Approved with conditions**"
	case state.VerdictWaived:
		return "**Waived**"
	case state.VerdictBlocked:
		return "**Refused**"
	}
	return "Approved"
}

func (p *page) signer(s state.Signature) string {
	if s.Signer == state.Person {
		return "A person"
	}
	agent := "An AI agent"
	if role, _, ok := strings.Cut(s.Actor, " subagent "); ok && role != "" {
		agent += " as " + p.quote("the name of a role", role)
	}
	return fmt.Sprintf("%s (%s)", agent, s.Signer)
}

// reservations lists what a reader of the overview must not miss about a delivery.
func (p *page) reservations(d delivery) (words []string) {
	for _, r := range d.proof {
		switch r.Verdict {
		case state.VerdictWaived:
			words = append(words, p.gateName(r.Gate)+" waived")
		case state.VerdictConditions:
			words = append(words, p.gateName(r.Gate)+" has conditions")
		}
	}
	if len(d.Flags) > 0 {
		words = append(words, "tests weakened or altered")
	}
	return words
}
