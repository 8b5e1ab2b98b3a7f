package gate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// Decision is what a signer says.
type Decision struct {
	Verdict state.Verdict
	Notes   string
	Answers state.Answers
	Metrics state.Metrics
	// Seal, when set, is that of the [Exhibit] which the signer saw.
	Seal string
	// Env, when set, is that of an [Exhibit] which another process may have shown.
	Env state.Strings
}

// signer returns how much an actor's signature on the gate counts for.
func (g Gate) signer(who state.Actor) state.Signer {
	switch {
	case who.Person:
		return state.Person
	case (who.Subagent != "" || who.Run != 0) && who.Role != "" && cmp.Or(g.Owner, who.Role) == who.Role:
		return state.Independent
	}
	return state.SelfReported
}

// Accepts reports whether the actor's approval would open the gate.
func (g Gate) Accepts(who state.Actor) bool { return g.signer(who).AtLeast(state.Signer(g.Signer)) }

// signable returns the gate's subject, if it is fit to be approved.
func (p *Policy) signable(ctx context.Context, g Gate, work Work) (subject, error) {
	s, err := p.subject(ctx, g, work)
	if err != nil {
		return s, err
	}
	switch g.Name {
	case Brief:
		err = p.keeper.CheckSettings(s.files[0].Content)
	case bomLock:
		var locked []state.SignedFile
		if locked, err = p.SignedCopy(ctx, bomLock); len(locked) > 0 {
			err = checkChangeOrder(locked, s.files)
		}
	}
	return s, err
}

// Sign records a decision on the gate's present subject. An approval whose own
// answers or numbers fall short is recorded as blocked.
func (p *Policy) Sign(ctx context.Context, who state.Actor, g Gate, work Work, d Decision) error {
	if !g.PerTask() {
		work = Work{}
	}
	if err := cmp.Or(d.check(), p.admit(ctx, who, g, work, d.Verdict)); err != nil {
		return err
	}
	// What is missing or broken can still be waived or blocked.
	s, err := p.signable(ctx, g, work)
	if approving := d.Verdict == state.VerdictApproved || d.Verdict == state.VerdictConditions; approving {
		if err == nil {
			d, err = g.examine(who, work.Task, d)
		}
	} else if !g.PerTask() {
		err = nil
	}
	if err != nil {
		return err
	}
	if d.Seal != "" && d.Seal != s.seal(g, work) {
		return fmt.Errorf("what the %s gate covers changed after it was shown, so nothing was signed; look at it again", g.Name)
	}

	clear(p.results)
	return p.keeper.DB.Write(ctx, who, func(tx *state.Tx) error {
		if err := p.mayOverrule(ctx, tx, g, work, s); err != nil {
			return err
		}
		if err := p.store(ctx, tx, g, work, s, d); err != nil {
			return err
		}
		detail := strings.TrimSuffix(fmt.Sprintf("%s %s (%s): %s", g.Name, d.Verdict, g.signer(who), d.Notes), ": ")
		if err := tx.Record(ctx, state.Event{ProjectID: p.Project.ID, TaskID: work.Task.ID, Kind: "signed", Detail: detail, Tree: work.Tree}); err != nil {
			return err
		}
		settled, err := p.keeper.Settle(ctx, tx, p.Project.ID)
		if err != nil || !g.PerTask() {
			return err
		}
		task, err := tx.Task(ctx, work.Task.ID)
		// A worker that stopped for this signature goes on, whichever way it went.
		if task.State == state.Blocked && strings.HasPrefix(task.Waits, Named(g.Name)) {
			err = tx.Move(ctx, &task, state.Pending, state.Event{Kind: "unblocked"})
		}
		if err != nil {
			return err
		}
		return settled.Requeue(ctx, tx, &task)
	})
}

func (d Decision) check() error {
	if strings.TrimSpace(d.Notes) == "" && (d.Verdict == state.VerdictConditions || d.Verdict == state.VerdictWaived) {
		return fmt.Errorf("the verdict %s needs its reasons; say what they are in the notes", d.Verdict)
	}
	err := cmp.Or(limit.Length("notes", d.Notes, limit.Note), limit.Count("criteria", d.Answers, limit.Items), limit.Count("metrics", d.Metrics, limit.Items))
	for _, answer := range d.Answers {
		err = cmp.Or(err, limit.Length("a criterion", answer.Criterion, limit.Criterion), limit.Length("a criterion's evidence", answer.Evidence, limit.Note))
	}
	for _, metric := range d.Metrics {
		err = cmp.Or(err, limit.Length("a metric's name", metric.Name, limit.Name))
	}
	return err
}

// admit refuses a verdict that is not this actor's to give. Anybody may block.
func (p *Policy) admit(ctx context.Context, who state.Actor, g Gate, work Work, verdict state.Verdict) error {
	task := work.Task
	switch waiver := verdict == state.VerdictWaived; {
	case who.Restricted:
		return errors.New("an unattended agent signs nothing; gaffer launches the reviewers itself")
	case g.PerTask() && !task.State.Unfinished():
		return fmt.Errorf("%s is %s, so its gates are closed; reopen it with update_task first", task.ID, task.State)
	case waiver && !who.Person:
		return errors.New("only a person waives a gate; ask them to run gaffer approve with --waive")
	case waiver && g.Name == Brief:
		return errors.New("the brief gate cannot be waived, since it is what lets gaffer run commands; sign it instead")
	case waiver:
		return nil
	case !g.TakesVerdict():
		return fmt.Errorf("the %s gate passes only on exit codes that gaffer sees itself; run it with no verdict", g.Name)
	case verdict == state.VerdictBlocked:
		return nil
	case !g.Accepts(who):
		return fmt.Errorf("the %s gate takes no %s signature; %s", g.Name, g.signer(who), p.howToSign(g, task))
	}
	if earlier, err := p.earlier(ctx, g); !earlier.Passed() {
		return cmp.Or(err, Refusal("sign "+g.Name, earlier))
	}
	if g.Subject != config.OnChange || who.Person || who.Agent() == "" {
		return nil
	}
	authors, err := p.q.Authors(ctx, task.ID)
	// A shell cannot tell a conversation's agents apart, so there any of them counts.
	if slices.ContainsFunc(authors, func(author string) bool {
		return author == who.Agent() || who.Door == "call" && strings.HasPrefix(author, who.Agent())
	}) {
		return fmt.Errorf("you are an author of %s, so you cannot sign its %s gate; hand the review to a new gaffer:%s subagent",
			task.ID, g.Name, cmp.Or(g.Owner, "reviewer"))
	}
	return err
}

// mayOverrule refuses to let a lesser signer replace a block while the content
// that was blocked is unchanged. A person's block on a standing gate outlasts edits too.
func (p *Policy) mayOverrule(ctx context.Context, tx *state.Tx, g Gate, work Work, s subject) error {
	last, err := state.Optional(tx.LastSignature(ctx, p.Project.ID, work.Task.ID, g.Name))
	unchanged := last.Digest == s.digest && last.Tree == work.Tree
	if last.Verdict == state.VerdictBlocked && !g.signer(tx.Who).AtLeast(last.Signer) && (unchanged || g.Standing && last.Signer == state.Person) {
		return fmt.Errorf("the %s gate was blocked by %s, whom a %s signature cannot overrule; deal with %q, or ask them again",
			g.Name, last.Actor, g.signer(tx.Who), limit.Clip(last.Notes, limit.Title))
	}
	return err
}

func (p *Policy) store(ctx context.Context, tx *state.Tx, g Gate, work Work, s subject, d Decision) error {
	row := state.AddSignatureParams{
		ProjectID: p.Project.ID, TaskID: work.Task.ID, Gate: g.Name, Digest: s.digest, Tree: work.Tree, Base: work.Base,
		Verdict: d.Verdict, Notes: d.Notes, Answers: d.Answers, Metrics: d.Metrics,
		Signer: g.signer(tx.Who), Actor: tx.Who.String(), CreatedAt: tx.Now,
	}
	if row.Env = d.Env; g.Name == Brief && d.Env == nil {
		row.Env = recordEnvironment()
	}
	return addSignature(ctx, tx, row, s.files)
}

// addSignature stores a signature with a copy of the files that it covers.
func addSignature(ctx context.Context, tx *state.Tx, row state.AddSignatureParams, files []state.SignedFile) error {
	id, err := tx.AddSignature(ctx, row)
	for i := 0; err == nil && i < len(files); i++ {
		err = tx.AddSignedFile(ctx, id, files[i].Path, files[i].Content)
	}
	return err
}
