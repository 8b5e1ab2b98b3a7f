package github

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	gh "github.com/google/go-github/v66/github"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/git"
	"github.com/gaffer-mcp/gaffer/state"
)

// Account is a token on one GitHub.
type Account struct {
	Token string
	// API is the address of an Enterprise API, or empty for github.com.
	API  string
	HTTP *http.Client
}

// User returns whose the token is. It refuses a classic token that cannot write to repositories.
func (a Account) User(ctx context.Context) (string, error) {
	api, err := a.client()
	if err != nil {
		return "", err
	}
	user, response, err := api.Users.Get(ctx, "")
	if err != nil {
		return "", explain("read the token's user", err)
	}
	// Only a classic token lists its scopes.
	if listed := response.Header.Values("X-OAuth-Scopes"); len(listed) > 0 {
		if scopes := strings.Split(listed[0], ", "); !slices.Contains(scopes, "repo") && !slices.Contains(scopes, "public_repo") {
			return "", errors.New("the GitHub token lacks the repo scope; make one that has it")
		}
	}
	return user.GetLogin(), nil
}

// Repositories returns owner/name of each repository that the token's user can push to.
func (a Account) Repositories(ctx context.Context) (names []string, err error) {
	api, err := a.client()
	if err != nil {
		return nil, err
	}
	repos, err := allPages(func(page gh.ListOptions) ([]*gh.Repository, *gh.Response, error) {
		return api.Repositories.ListByAuthenticatedUser(ctx, &gh.RepositoryListByAuthenticatedUserOptions{ListOptions: page})
	})
	for _, repo := range repos {
		if repo.GetPermissions()["push"] && !repo.GetArchived() {
			names = append(names, repo.GetFullName())
		}
	}
	return names, explain("list the repositories", err)
}

// CanPush checks that the token's user can push to a repository, and that the token can read its pull requests.
func (a Account) CanPush(ctx context.Context, fullName string) error {
	api, err := a.client()
	if err != nil {
		return err
	}
	at, ok := parseFullName(fullName)
	if !ok {
		return errors.New("the repository is not owner/name, such as acme/shop; correct it")
	}
	repo, _, err := api.Repositories.Get(ctx, at.owner, at.name)
	if err != nil {
		return explain("read "+fullName, err)
	}
	if push, stated := repo.GetPermissions()["push"]; stated && !push || repo.GetArchived() {
		return fmt.Errorf("the GitHub token cannot push to %s; ask for write access, or use another token with: gaffer connect github", fullName)
	}
	_, _, err = api.PullRequests.List(ctx, at.owner, at.name, &gh.PullRequestListOptions{ListOptions: gh.ListOptions{PerPage: 1}})
	return explain("list the pull requests of "+fullName, err)
}

// AccountOf returns the account that serves a scope.
func AccountOf(settings *accounts.Accounts, scope accounts.Scope, web *http.Client) Account {
	holder := settings.Holder(scope, TokenSetting)
	return Account{Token: settings.Own(holder, TokenSetting), API: settings.Get(holder, APISetting), HTTP: web}
}

// Login returns a project's token as git takes it. Settings that cannot be read give none; status and doctor report those.
func Login(home config.Home, project state.Project) git.Login {
	settings, err := accounts.Load(home)
	if err != nil {
		return git.Login{}
	}
	return AccountOf(settings, accounts.Of(project), nil).forGit()
}

func (a Account) forGit() git.Login {
	api, err := apiURL(a.API)
	if err != nil {
		return git.Login{}
	}
	return git.Login{Site: site(api), Token: a.Token}
}

// Host returns the name of the account's site, such as github.com.
func (a Account) Host() (string, error) {
	api, err := apiURL(a.API)
	if err != nil {
		return "", err
	}
	return webHost(api.Host), nil
}
