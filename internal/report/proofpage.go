package report

import (
	"fmt"
	"strings"
)

// proof lays out a delivery's [record]. It has no headings of its own.
func (p *page) proof(d delivery) {
	if len(d.proof) == 0 {
		p.block("No checks or sign-offs are on record for %s.", d.ID)
		return
	}
	r := p.record(d)
	if r.Summary != "" {
		p.block("Summary: %s", escape(r.Summary))
	}
	if len(r.Documents) > 0 {
		p.block("Documents: %s", strings.Join(escapeAll(r.Documents), ", "))
	}
	if len(r.Criteria) > 0 {
		p.table("Acceptance criterion", "Result", "Evidence")
	}
	for _, c := range r.Criteria {
		p.row(escape(c.Text), c.Result.markdown(), escape(c.Evidence))
	}
	for _, run := range r.Runs {
		p.block("Run on %s against the exact files delivered (git tree `%s`):", run.Day, run.Tree)
		p.table("Automated check", "Result", "Duration")
		for _, c := range run.Checks {
			result := c.Result.markdown()
			if c.Reused {
				result += ", in an earlier run on the same inputs"
			}
			p.row(escape(c.Name), result, c.Duration)
		}
		p.list("**The checks do not prove these:**", escapeAll(run.Caveats))
	}
	p.signatures(r.SignOffs)
	p.list("**This change weakens or alters the tests:**", escapeAll(r.Weakened))
}

func (p *page) signatures(all signOffs) {
	if len(all.Rows) > 0 {
		p.table("Sign-off", "Verdict", "Signed by", "Date")
	}
	for _, s := range all.Rows {
		verdict := s.Verdict.markdown()
		if s.Stale {
			verdict += ", but **changed since**"
		}
		p.row(escape(s.Gate), verdict, escape(s.Signer), s.Day)
	}
	var remarks []string
	for _, r := range all.Remarks {
		remarks = append(remarks, fmt.Sprintf("%s (%s): %s", r.Kind.markdown(), escape(r.Gate), escape(r.Text)))
	}
	p.list("", remarks)
}

func (f finding) markdown() string {
	if f.Notable {
		return "**" + f.Words + "**"
	}
	return f.Words
}

func escapeAll(texts []string) (escaped []string) {
	for _, text := range texts {
		escaped = append(escaped, escape(text))
	}
	return escaped
}
