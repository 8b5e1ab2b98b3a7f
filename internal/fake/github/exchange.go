package github

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
)

type object = map[string]any

// exchange is one request to the API, made with the hub locked.
type exchange struct {
	*http.Request
	header http.Header
	repo   *Repo
}

func refusal(status int, message string, details ...object) (int, any) {
	return status, object{"message": message, "errors": details, "documentation_url": "https://docs.github.com/rest"}
}

func notFound() (int, any) { return refusal(http.StatusNotFound, "Not Found") }

func invalid(detail object) (int, any) {
	return refusal(http.StatusUnprocessableEntity, "Validation Failed", detail)
}

// answer wraps an endpoint with what they all share: the token, the repository, the ETag and the allowance.
func (h *Hub) answer(endpoint func(exchange) (int, any)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		h.mu.Lock()
		defer h.mu.Unlock()
		status, value := h.admit(exchange{r, w.Header(), h.repos[strings.ToLower(r.PathValue("owner")+"/"+r.PathValue("repo"))]}, endpoint)
		body, _ := json.Marshal(value) // plain maps and lists
		if r.Method == http.MethodGet && status == http.StatusOK {
			etag := fmt.Sprintf(`W/"%x"`, sha256.Sum256(body))
			if w.Header().Set("ETag", etag); r.Header.Get("If-None-Match") == etag {
				w.Header().Del("Link")
				status, body = http.StatusNotModified, nil
			}
		}
		if status != http.StatusNotModified {
			h.spent++
		}
		w.Header().Set("Content-Type", "application/json; charset=utf-8")
		w.Header().Set("X-RateLimit-Limit", "5000")
		w.Header().Set("X-RateLimit-Remaining", strconv.Itoa(5000-h.spent))
		w.WriteHeader(status)
		_, _ = w.Write(body)
	}
}

func (h *Hub) admit(x exchange, endpoint func(exchange) (int, any)) (int, any) {
	h.noteEarly()
	switch {
	case x.Header.Get("Authorization") != "Bearer "+Token:
		return refusal(http.StatusUnauthorized, "Bad credentials")
	case x.UserAgent() == "":
		return refusal(http.StatusForbidden, "Request forbidden by administrative rules.")
	case x.PathValue("repo") != "" && x.repo == nil:
		return notFound()
	}
	for _, text := range h.refused {
		if strings.Contains(x.URL.Path, text) {
			return refusal(http.StatusForbidden, "Resource not accessible by personal access token")
		}
	}
	return endpoint(x)
}

// paged returns the page of a list that the request asks for, and links to the next.
func (h *Hub) paged(x exchange, all []object) []object {
	query := x.URL.Query()
	size, _ := strconv.Atoi(query.Get("per_page"))
	page, _ := strconv.Atoi(query.Get("page"))
	if size, page = min(size, 100), max(page, 1); size < 1 {
		size = 30
	}
	if page*size < len(all) {
		query.Set("page", strconv.Itoa(page+1))
		x.header.Set("Link", fmt.Sprintf(`<%s%s?%s>; rel="next"`, h.API(), x.URL.Path, query.Encode()))
	}
	return append([]object{}, all[min((page-1)*size, len(all)):min(page*size, len(all))]...)
}
