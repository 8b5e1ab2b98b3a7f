// Package github pushes what gaffer delivers, keeps a pull request for it, and
// brings back what CI, the reviewers and the person who merges have to say.
package github

import (
	"context"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/state"
)

// Name is the service's name in the outbox and on the command line.
const Name = state.GitHub

// The names of the settings.
const (
	TokenSetting  = "GITHUB_TOKEN"
	RepoSetting   = "GITHUB_REPO"
	APISetting    = "GITHUB_API_URL"
	SecretSetting = "GITHUB_WEBHOOK_SECRET"
)

// Service is GitHub as the outbox sees it.
type Service struct {
	box *outbox.Outbox
	// origins holds a knownOrigin for each project, since asking git takes a process.
	origins sync.Map
	// noCheckRuns holds, for each outbox.Target that may not read check runs, when to ask again.
	noCheckRuns sync.Map
}

type knownOrigin struct {
	url   string
	until time.Time
}

// New returns the service.
func New(box *outbox.Outbox) *Service { return &Service{box: box} }

// Name implements [outbox.Service].
func (*Service) Name() string { return Name }

// Kinds implements [outbox.Service].
func (*Service) Kinds() []string { return []string{"delivered", "cancelled"} }

// Target implements [outbox.Service]. A setting that cannot be read still makes
// a target, so that status and doctor report it.
func (s *Service) Target(ctx context.Context, project outbox.Subscriber) outbox.Target {
	account := s.account(project)
	if account.Token == "" {
		return outbox.Target{}
	}
	repo, err := locate(s.origin(ctx, project.Project), project.Chosen(RepoSetting), account.API)
	if err != nil {
		repo.fullName = "GitHub"
	}
	return outbox.Target{Destination: repo.fullName, Credential: account.Token}
}

func (s *Service) account(project outbox.Subscriber) Account {
	return AccountOf(project.Accounts, project.Scope(), s.box.HTTP)
}

func (s *Service) origin(ctx context.Context, project state.Project) string {
	stored, _ := s.origins.Load(project.ID)
	known, _ := stored.(knownOrigin)
	if time.Now().After(known.until) {
		url, err := git.Repo{Dir: project.Repo}.Origin(ctx)
		if known.until = time.Now().Add(s.box.Config.Poll.Duration); err == nil { // status reports a repository that cannot be read
			known.url = url
		}
		s.origins.Store(project.ID, known)
	}
	return known.url
}

// Check implements [outbox.Service].
func (s *Service) Check(ctx context.Context, link outbox.Link) (string, error) {
	session, err := s.open(ctx, link)
	if err != nil {
		return "", err
	}
	if err := s.account(link.Subscriber).CanPush(ctx, link.Destination); err != nil {
		return "", err
	}
	if _, err := session.fetchBase(ctx); err != nil {
		return "", err
	}
	return "can push to " + link.Destination, nil
}
