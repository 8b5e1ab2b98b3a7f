package github

import (
	"strings"
	"testing"
)

func TestAnOriginIsUsedOnlyOnTheTokensOwnGitHub(t *testing.T) {
	const enterprise = "https://git.example.com/api/v3"
	for _, c := range []struct{ origin, chosen, api, want string }{
		{origin: "https://github.com/acme/shop", want: "acme/shop"},
		{origin: "https://me@WWW.GitHub.com/acme/shop.js.git/", want: "acme/shop.js"},
		{origin: "git@github.com:acme/shop.git", want: "acme/shop"},
		{origin: "ssh://git@ssh.github.com:443/acme/shop.git", want: "acme/shop"},
		{origin: "git@github.com:acme/shop.git", chosen: "acme/other", want: "acme/shop"},
		{origin: "git@github-work:acme/shop.git", chosen: "acme/shop", want: "acme/shop"},
		{chosen: "https://github.com/acme/shop.git", want: "acme/shop"},
		{origin: "git@git.example.com:acme/shop.git", api: enterprise, want: "acme/shop"},
		{origin: "https://acme.ghe.com/acme/shop.git", api: "https://api.acme.ghe.com", want: "acme/shop"},
		{origin: "/srv/acme/shop.git", api: "http://127.0.0.1:8080", want: "acme/shop"},
		{origin: "file:///srv/origin.git", chosen: "acme/shop", api: "http://127.0.0.1:8080", want: "acme/shop"},

		{},
		{origin: "/srv/acme/shop.git", chosen: "acme/shop"},
		{origin: "git@gitlab.com:acme/shop.git", chosen: "acme/shop"},
		{origin: "git@github-work:acme/shop.git"},
		{origin: "https://github.com.example.com/acme/shop"},
		{origin: "https://git.example.com/acme/shop.git"},
		{origin: "git@github.com:acme/shop.git", chosen: "acme/shop", api: enterprise},
	} {
		if got, err := locate(c.origin, c.chosen, c.api); got.fullName != c.want || err != nil {
			t.Errorf("%+v: got %q, %v", c, got.fullName, err)
		}
	}
}

func TestTheAPIsAddressAsPeopleTypeIt(t *testing.T) {
	for typed, want := range map[string]string{
		"":                                "https://api.github.com/",
		"https://github.com":              "https://api.github.com/",
		"git.example.com":                 "https://git.example.com/api/v3/",
		"https://git.example.com/api/v3/": "https://git.example.com/api/v3/",
		"https://acme.ghe.com":            "https://api.acme.ghe.com/",
		"http://127.0.0.1:8080":           "http://127.0.0.1:8080/",
	} {
		if got, err := apiURL(typed); err != nil || got.String() != want {
			t.Errorf("%q: got %v, %v; want %s", typed, got, err, want)
		}
	}
}

func TestASettingThatCannotBeReadIsNamed(t *testing.T) {
	for _, c := range []struct{ chosen, api, want string }{
		{chosen: "shop", want: RepoSetting},
		{chosen: "acme/shop/pulls", want: RepoSetting},
		{api: "http://git.example.com", want: APISetting},
		{api: "https://me:hunter2@git.example.com", want: APISetting},
	} {
		if _, err := locate("", c.chosen, c.api); err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%+v: got %v", c, err)
		}
	}
}
