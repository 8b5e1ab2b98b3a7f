package github

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
)

func (h *Hub) api() http.Handler {
	const repo = "/repos/{owner}/{repo}"
	routes := http.NewServeMux()
	for pattern, endpoint := range map[string]func(exchange) (int, any){
		"/":                                     func(exchange) (int, any) { return notFound() },
		"GET /user":                             user,
		"GET /user/repos":                       h.listRepos,
		"GET " + repo:                           func(x exchange) (int, any) { return http.StatusOK, x.repo.json() },
		"GET " + repo + "/pulls":                h.listPulls,
		"POST " + repo + "/pulls":               createPull,
		"GET " + repo + "/pulls/{n}":            onPull(func(x exchange, p *Pull) (int, any) { return http.StatusOK, x.repo.pullJSON(p, true) }),
		"PATCH " + repo + "/pulls/{n}":          onPull(editPull),
		"GET " + repo + "/pulls/{n}/reviews":    onPull(h.listReviews),
		"POST " + repo + "/statuses/{sha}":      createStatus,
		"GET " + repo + "/commits/{sha}/status": h.combinedStatus,

		"GET " + repo + "/pulls/{n}/comments":               onPull(h.listComments),
		"GET " + repo + "/commits/{sha}/check-runs":         h.listCheckRuns,
		"GET " + repo + "/actions/jobs/{id}/logs":           h.redirectToLog,
		"GET " + repo + "/collaborators/{login}/permission": permission,
	} {
		routes.Handle(pattern, h.answer(endpoint))
	}
	return routes
}

func user(x exchange) (int, any) {
	x.header.Set("X-OAuth-Scopes", "repo, workflow")
	return http.StatusOK, object{"login": Login}
}

func (r *Repo) json() object {
	return object{"full_name": r.Name, "default_branch": r.main, "private": true, "permissions": object{"push": true, "pull": true}}
}

func (h *Hub) listRepos(x exchange) (int, any) {
	var all []object
	for _, name := range slices.Sorted(maps.Keys(h.repos)) {
		all = append(all, h.repos[name].json())
	}
	return http.StatusOK, h.paged(x, all)
}

func permission(x exchange) (int, any) {
	return http.StatusOK, object{"permission": cmp.Or(x.repo.access[x.PathValue("login")], "none")}
}
