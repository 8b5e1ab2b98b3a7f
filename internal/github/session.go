package github

import (
	"context"
	"fmt"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// session is one turn's work on one project.
type session struct {
	*outbox.Outbox
	*client
	repository
	link   outbox.Link
	remote git.Remote

	noCheckRuns *sync.Map
}

func (s *Service) open(ctx context.Context, link outbox.Link) (*session, error) {
	account := s.account(link.Subscriber)
	repo, err := locate(s.origin(ctx, link.Project), link.Chosen(RepoSetting), account.API)
	if err != nil {
		return nil, outbox.Permanent(err)
	}
	if repo.fullName != link.Destination {
		return nil, fmt.Errorf("the origin of %s is no longer %s", link, link.Destination)
	}
	api, err := account.client()
	if err != nil {
		return nil, err
	}
	policy, err := s.box.Policy(ctx, s.box.DB.Queries, link.Project)
	if err != nil {
		return nil, err
	}
	remote := git.Remote{Repo: policy.Repo(), Address: repo.address, Login: account.forGit()}
	return &session{Outbox: s.box, client: api, repository: repo, link: link, remote: remote, noCheckRuns: &s.noCheckRuns}, nil
}

func (s *session) save(ctx context.Context, pull state.Pull) error {
	return s.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error { return tx.SavePull(ctx, pull) })
}
