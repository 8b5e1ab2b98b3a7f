package github

import (
	"cmp"
	"fmt"
	"net/url"
	"path"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/egress"
)

const publicHost = "github.com"

// repository is a project's place on GitHub.
type repository struct {
	owner, name, fullName string
	// address is what git is given to reach it.
	address string
}

// locate finds a project's repository from its origin and its settings. It is
// zero where the origin is not on the GitHub that the token is for.
func locate(origin, chosen, typedAPI string) (repository, error) {
	api, err := apiURL(typedAPI)
	if err != nil {
		return repository{}, err
	}
	_, chosenPath := splitAddress(chosen)
	setting, ok := parseFullName(chosenPath)
	if chosen != "" && !ok {
		return repository{}, fmt.Errorf("%s is not owner/name, such as acme/shop; correct it", RepoSetting)
	}
	host, originPath := splitAddress(origin)
	repo, _ := parseFullName(originPath)
	switch {
	case origin == "" && chosen != "":
		setting.address = site(api) + "/" + setting.fullName + ".git"
		return setting, nil
	case origin == "":
		return repository{}, nil
	case host == "" && typedAPI != "": // a folder, behind a server on this machine or a mount
		repo, _ = parseFullName(path.Base(path.Dir(path.Clean(originPath))) + "/" + path.Base(originPath))
		return cmp.Or(setting, repo), nil
	case host == webHost(api.Hostname()), host == publicHost && egress.Loopback(api.Hostname()):
		return repo, nil
	case host != "" && !strings.Contains(origin, "://") && strings.EqualFold(repo.fullName, setting.fullName) && isAlias(host):
		return repo, nil
	}
	return repository{}, nil
}

// isAlias reports whether a host looks like a name from an ssh configuration, such as github-work.
func isAlias(host string) bool {
	return !strings.Contains(host, ".") || strings.HasPrefix(host, publicHost+"-") || strings.HasSuffix(host, "."+publicHost)
}

// splitAddress reads an address as git does. A folder has no host.
func splitAddress(address string) (host, rest string) {
	if parsed, err := url.Parse(address); err == nil && strings.Contains(address, "://") {
		return webHost(parsed.Hostname()), parsed.Path
	}
	if before, after, ok := strings.Cut(address, ":"); ok && !strings.Contains(before, "/") {
		return webHost(before[strings.LastIndexByte(before, '@')+1:]), after
	}
	return "", address
}

// parseFullName reads owner/name.
func parseFullName(typed string) (repository, bool) {
	fullName := strings.TrimSuffix(strings.Trim(typed, "/"), ".git")
	owner, name, _ := strings.Cut(fullName, "/")
	for _, part := range []string{owner, name} {
		const allowed = "abcdefghijklmnopqrstuvwxyz0123456789-_."
		if strings.Trim(part, ".") == "" || strings.Trim(strings.ToLower(part), allowed) != "" {
			return repository{}, false
		}
	}
	return repository{owner: owner, name: name, fullName: fullName, address: "origin"}, true
}

// apiURL reads the API's address, which for an Enterprise Server may be given as the site's.
func apiURL(typed string) (*url.URL, error) {
	if typed != "" && !strings.Contains(typed, "://") {
		typed = "https://" + typed
	}
	api, err := url.Parse(cmp.Or(typed, "https://"+publicHost))
	if err != nil || api.Host == "" || api.User != nil || api.Scheme != "https" && (api.Scheme != "http" || !egress.Loopback(api.Hostname())) {
		return nil, fmt.Errorf("%s is not an https address such as https://github.example.com/api/v3; correct it", APISetting)
	}
	api.Host, api.Path = strings.ToLower(api.Host), strings.TrimRight(api.Path, "/")
	switch host := webHost(api.Hostname()); {
	case host == publicHost || strings.HasSuffix(host, ".ghe.com"):
		api.Host, api.Path = "api."+host, ""
	case api.Path == "" && !egress.Loopback(host) && !strings.HasPrefix(api.Host, "api."):
		api.Path = "/api/v3"
	}
	api.Path += "/"
	return api, nil
}

// site returns the scheme and host of the web and git side of an API.
func site(api *url.URL) string { return api.Scheme + "://" + webHost(api.Host) }

func webHost(host string) string {
	host = strings.ToLower(host)
	if host == "www."+publicHost || host == "ssh."+publicHost {
		return publicHost
	}
	return strings.TrimPrefix(host, "api.")
}
