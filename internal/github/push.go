package github

import (
	"context"
	"errors"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/scan"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// push gets the delivered commit onto its branch on GitHub, and never forces it.
// Where others have pushed to the pull request, it sends the work back to take that in.
func (s *session) push(ctx context.Context, p parcel, pull *state.Pull) (pushed bool, err error) {
	if err := s.remote.Push(ctx, p.head, p.branch); !errors.Is(err, git.ErrDiverged) {
		return err == nil, explainGit("push "+p.branch, err)
	}
	theirs, err := s.remote.Fetch(ctx, p.branch)
	if err != nil {
		return false, explainGit("fetch "+p.branch, err)
	}
	if has, err := s.remote.IsAncestor(ctx, p.head, theirs); has || err != nil {
		return has, err
	}
	refusal := outbox.Permanent(fmt.Errorf("cannot push %s: on GitHub it has commits that gaffer's lacks, and gaffer never forces a push; "+
		"merge the two and push that, or delete the branch there", p.branch))
	known, err := s.causes(ctx, *pull)
	cause := "pushed " + theirs
	if err != nil {
		return false, err
	} else if pull.State != state.PullOpen || known[cause] {
		return false, refusal
	}
	rounds := pull.Rounds
	err = s.SendBack(ctx, s.link.Project, pull, p.head, []studio.Objection{{
		Cause: cause, Headline: "others have pushed to " + p.branch,
		Detail: "The last delivery could not be pushed over their commits. The next claim merges them in; check the result, and deliver again.",
	}})
	if err == nil && pull.Rounds == rounds {
		err = refusal
	}
	return false, err
}

// checkPublishable refuses to publish what is not gaffer's to publish. A delivery has been
// scanned from its base on, but that base need not be on GitHub, whose default branch is at public.
func (s *session) checkPublishable(ctx context.Context, policy *gate.Policy, p parcel, public string) error {
	base, main := p.newest().Base, s.link.DefaultBranch
	pushed, err := s.remote.Fetched(ctx, p.branch)
	if err != nil || base == public || base == pushed {
		return err
	}
	local, err := s.remote.Tip(ctx, main)
	if err != nil {
		return err
	}
	shared, err := s.remote.MergeBase(ctx, local, p.head)
	if err != nil {
		return outbox.Permanent(err)
	}
	if known, err := s.remote.IsAncestor(ctx, shared, public); err != nil {
		return err
	} else if !known {
		return outbox.Permanent(fmt.Errorf("cannot push %s: it builds on commits of your %s that GitHub lacks, which are yours to publish; "+
			"run: git push origin %[2]s", p.branch, main))
	}
	if err := policy.Screen(ctx, gate.Outgoing{Patch: s.remote.Log(ctx, public, p.head, scan.LogFlags()...)}); err != nil {
		return outbox.Permanent(fmt.Errorf("cannot push %s: %w", p.branch, err))
	}
	return nil
}

// fetchBase returns the default branch's commit on GitHub.
func (s *session) fetchBase(ctx context.Context) (string, error) {
	main := s.link.DefaultBranch
	tip, err := s.remote.Fetch(ctx, main)
	if tip == "" && err == nil {
		return "", outbox.Permanent(fmt.Errorf("%s has no branch %s to merge into; push it there", s.fullName, main))
	}
	return tip, explainGit("fetch "+main, err)
}
