package report

import (
	"fmt"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

const howProven = "The checks were run and recorded by our tooling, not by the author of the work. An “independent” sign-off comes from " +
	"a reviewer that was seen not to be the author; a “self-reported” one rests on the agent's word."

// record is the proof of a delivery in plain text. Reports, pull requests, issues and statements all lay out this one.
type record struct {
	Summary   string
	Documents []string
	Criteria  []criterion
	Runs      []checkRun
	SignOffs  signOffs
	// Weakened lists the ways in which the change weakened the tests.
	Weakened []string
}

// finding is a result in a few words. The reader must not miss one that is Notable.
type finding struct {
	Words   string
	Notable bool
}

type criterion struct {
	Text, Evidence string
	Result         finding
}

type checkRun struct {
	Day, Tree string
	Checks    []check
	// Caveats are what the checks do not prove.
	Caveats []string
}

type check struct {
	Name, Duration string
	Result         finding
	Reused         bool
}

func (q *quoter) record(d delivery) record {
	id := d.ID.String()
	r := record{Summary: q.note("the summary of "+id, d.Summary), SignOffs: q.signOffs(d.proof)}
	for _, file := range d.Files {
		r.Documents = append(r.Documents, q.note("a file's name in "+id, file))
	}
	for _, flag := range d.Flags {
		r.Weakened = append(r.Weakened, "In "+q.note("a file's name in "+id, flag))
	}
	for _, result := range d.proof {
		for _, answer := range result.Signature.Answers {
			met := finding{"Not met", true}
			if answer.Met {
				met = finding{Words: "Met"}
			}
			r.Criteria = append(r.Criteria, criterion{
				q.note("a criterion in "+sourceOf(result), answer.Criterion), q.note("the evidence in "+sourceOf(result), answer.Evidence), met,
			})
		}
		if result.Gate == "qa" && len(result.Signature.Answers) == 0 {
			r.Criteria = append(r.Criteria, q.unanswered(d, result.Verdict)...)
		}
		if len(result.Job.Steps) > 0 {
			r.Runs = append(r.Runs, q.checkRun(result.Job, result.Caveats))
		}
	}
	return r
}

// unanswered lists the criteria of a delivery whose QA a person signed or waived, as they answer none singly.
func (q *quoter) unanswered(d delivery, verdict state.Verdict) (all []criterion) {
	c := criterion{Result: finding{Words: "Accepted"}, Evidence: "A person was shown it with the change, and signed."}
	if verdict == state.VerdictWaived {
		c = criterion{Result: finding{"Not reviewed", true}, Evidence: "A person waived QA."}
	}
	for _, text := range d.Criteria() {
		c.Text = q.note("a criterion of "+d.ID.String(), text)
		all = append(all, c)
	}
	return all
}

func (q *quoter) checkRun(job state.Job, caveats []string) checkRun {
	run := checkRun{Day: day(job.FinishedAt.Local()), Tree: fmt.Sprintf("%.12s", job.Tree)}
	for _, step := range job.Steps {
		// A check with no name goes by its command, which may name a program in the home.
		name := WithoutHome(step.Name)
		if job.Name == gate.UI {
			name = "In a browser: " + name
		}
		result := finding{Words: "Passed"}
		if len(step.Known) > 0 {
			result = finding{"Passed but for known failures", true}
		} else if step.Exit != 0 {
			result = finding{fmt.Sprintf("Exit code %d", step.Exit), true}
		}
		run.Checks = append(run.Checks, check{q.note("a check in "+config.ProjectFile, name), duration(step.Millis), result, step.Reused})
	}
	for _, caveat := range caveats {
		run.Caveats = append(run.Caveats, q.note("a test's name", caveat))
	}
	return run
}

func duration(millis int64) string {
	if millis >= 1000 {
		millis -= millis % 100
	}
	return (time.Duration(max(1, millis)) * time.Millisecond).String()
}

// reservations lists what a reader of the overview must not miss about a delivery.
func (q *quoter) reservations(d delivery) string {
	var all []string
	for _, r := range d.proof {
		switch r.Verdict {
		case state.VerdictWaived:
			all = append(all, q.gateName(r.Gate)+" waived")
		case state.VerdictConditions:
			all = append(all, q.gateName(r.Gate)+" has conditions")
		}
	}
	if len(d.Flags) > 0 {
		all = append(all, "tests weakened or altered")
	}
	return strings.Join(all, "; ")
}

func (d delivery) status() string {
	switch {
	case d.MergedAt != 0:
		return "Merged on " + day(d.MergedAt.Local())
	case d.Landed != "":
		return "In review"
	}
	return "Complete"
}
