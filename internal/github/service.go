// Package github pushes what gaffer delivers, keeps a pull request for it, and
// brings back what CI, the reviewers and the person who merges have to say.
package github

import (
	"context"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/state"
)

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
func (*Service) Name() string { return state.GitHub }

// Kinds implements [outbox.Service].
func (*Service) Kinds() []string { return []string{"delivered", "cancelled"} }

// Target implements [outbox.Service]. A setting that cannot be read still makes
// a target, so that status and doctor report it.
func (s *Service) Target(ctx context.Context, project outbox.Project) outbox.Target {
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

func (s *Service) account(project outbox.Project) Account {
	return accountOf(project.Accounts, project.Project, s.box.HTTP)
}

func accountOf(settings *accounts.Accounts, project state.Project, web *http.Client) Account {
	holder := settings.Holder(accounts.Of(project), TokenSetting)
	return Account{Token: settings.Own(holder, TokenSetting), API: settings.Get(holder, APISetting), HTTP: web}
}

// Login returns a project's token as git takes it. Settings that cannot be read give none; status and doctor report those.
func Login(home config.Home, project state.Project) git.Login {
	settings, err := accounts.Load(home)
	if err != nil {
		return git.Login{}
	}
	return accountOf(settings, project, nil).forGit()
}

func (a Account) forGit() git.Login {
	api, err := apiURL(a.API)
	if err != nil {
		return git.Login{}
	}
	return git.Login{Site: site(api), Token: a.Token}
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
	account := s.account(link.Project)
	repo, err := locate(s.origin(ctx, link.Project.Project), link.Chosen(RepoSetting), account.API)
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
	policy, err := s.box.Policy(ctx, s.box.DB.Queries, link.Project.Project)
	if err != nil {
		return nil, err
	}
	remote := git.Remote{Repo: policy.Repo(), Address: repo.address, Login: account.forGit()}
	return &session{Outbox: s.box, client: api, repository: repo, link: link, remote: remote, noCheckRuns: &s.noCheckRuns}, nil
}

func (s *session) project() state.Project { return s.link.Project.Project }

func (s *session) save(ctx context.Context, pull state.Pull) error {
	return s.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error { return tx.SavePull(ctx, pull) })
}

// announce records news of a pull request on its task, or on the project for a sprint's.
func announce(ctx context.Context, tx *state.Tx, pull state.Pull, kind string) error {
	detail := pull.URL
	if pull.SprintID != 0 {
		sprint, err := tx.Sprint(ctx, pull.SprintID)
		if err != nil {
			return err
		}
		detail = sprint.Name() + ": " + detail
	}
	return tx.Record(ctx, state.Event{ProjectID: pull.ProjectID, TaskID: pull.TaskID, Kind: kind, Detail: detail})
}

// Check implements [outbox.Service].
func (s *Service) Check(ctx context.Context, link outbox.Link) (string, error) {
	session, err := s.open(ctx, link)
	if err != nil {
		return "", err
	}
	if err := s.account(link.Project).Test(ctx, link.Destination); err != nil {
		return "", err
	}
	if _, err := session.fetchBase(ctx); err != nil {
		return "", err
	}
	return "can push to " + link.Destination, nil
}
