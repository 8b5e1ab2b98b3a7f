package connect

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/internal/github"
	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// GitHub is the flow for GitHub.
type GitHub struct {
	// Repo is owner/name, for a project with no origin. It is asked for if empty.
	Repo string
	// API is the address of an Enterprise Server.
	API string
	// FromGH takes the token that the gh program has.
	FromGH bool
}

func (*GitHub) service() string { return github.Name }

func (f *GitHub) gather(ctx context.Context, s *Session) error {
	if err := f.takeToken(ctx, s); err != nil {
		return err
	}
	account := github.AccountOf(s.settings, s.scope, s.box.HTTP)
	login, err := account.User(ctx)
	if err != nil {
		return err
	}
	s.say("The token acts as %s.", login)
	if err := f.chooseRepo(ctx, s, account); err != nil {
		return err
	}
	if err := tryRepos(ctx, s, account); err != nil || f.FromGH && s.terminal == nil {
		return err
	}
	return s.optionalSecret("Webhook secret, if GitHub can reach gaffer serve", github.SecretSetting)
}

func (f *GitHub) takeToken(ctx context.Context, s *Session) error {
	s.set(github.APISetting, strings.TrimSpace(f.API))
	host, err := github.Account{API: s.settings.Get(s.scope, github.APISetting)}.Host()
	if err != nil {
		return err
	}
	if !f.FromGH {
		// A token that was given for one server is never sent to another.
		_, err := s.token("Token for "+host, github.TokenSetting, f.API == "" && s.settings.Get(s.scope, github.TokenSetting) != "")
		return err
	}
	var stdout bytes.Buffer
	exit, err := proc.Command{Args: []string{"gh", "auth", "token", "--hostname", host}, Env: os.Environ(), Stdout: &stdout, Timeout: time.Minute}.Run(ctx)
	token := strings.TrimSpace(stdout.String())
	if err != nil || exit != 0 || token == "" {
		return fmt.Errorf("gh gave no token for %s (%w); run gh auth login, or leave out --from-gh", host, cmp.Or(err, fmt.Errorf("exit %d", exit)))
	}
	s.set(github.TokenSetting, token)
	return nil
}

// chooseRepo gives a repository to the scope's one project, if its origin does not.
func (f *GitHub) chooseRepo(ctx context.Context, s *Session, account github.Account) error {
	if len(s.projects) != 1 {
		if f.Repo != "" {
			return errors.New("a repository serves one project; name that with --project CLIENT/PROJECT")
		}
		return nil
	}
	project, repo := s.projects[0].Project, strings.TrimSpace(f.Repo)
	if origin, _ := (git.Repo{Dir: project.Repo}).Origin(ctx); repo == "" && origin == "" && s.terminal != nil {
		names, err := account.Repositories(ctx)
		if err != nil {
			return err
		}
		var options []option
		for _, name := range names {
			options = append(options, option{id: name, name: name})
		}
		chosen, err := s.pick("repository", "", options)
		if repo = chosen.id; err != nil {
			return err
		}
	}
	if repo != "" {
		s.change(accounts.Of(project), map[string]string{github.RepoSetting: repo})
	}
	return nil
}

// tryRepos refuses a token that can push to none of the repositories that it would serve.
func tryRepos(ctx context.Context, s *Session, account github.Account) error {
	var failures []error
	service, works := github.New(s.box), false
	for _, project := range s.projects {
		project.Accounts = s.settings
		target := service.Target(ctx, project)
		if target.Destination == "" || target.Credential != account.Token {
			continue
		}
		if err := account.CanPush(ctx, target.Destination); err != nil {
			failures = append(failures, fmt.Errorf("%s: %w", project, err))
		} else {
			works = true
			s.say("It can push to %s.", target.Destination)
		}
	}
	if works && len(failures) > 0 {
		s.say("These need a token of their own, given with --client:\n%s", s.settings.Redact(errors.Join(failures...).Error()))
		return nil
	}
	return errors.Join(failures...)
}
