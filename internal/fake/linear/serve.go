package linear

import (
	_ "embed" // the schema
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"github.com/vektah/gqlparser/v2"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/validator"
)

//go:embed excerpt.graphql
var excerpt string

var schema = sync.OnceValue(func() *ast.Schema { return gqlparser.MustLoadSchema(&ast.Source{Input: excerpt}) })

// failure is an error as Linear words it.
type failure struct {
	status                     int
	kind, code, message, shown string
}

func inputError(message string) *failure {
	return &failure{http.StatusOK, "invalid input", "INPUT_ERROR", message, message}
}

func notFound(entity string) *failure { return inputError("Entity not found: " + entity) }

func badArgument(why string) *failure {
	return &failure{http.StatusOK, "invalid input", "INVALID_INPUT", "Argument Validation Error", why}
}

func (f *failure) write(w http.ResponseWriter) {
	reply(w, f.status, object{"data": nil, "errors": []object{{"message": f.message, "extensions": object{
		"type": f.kind, "code": f.code, "userError": true, "userPresentableMessage": f.shown,
	}}}})
}

func reply(w http.ResponseWriter, status int, body object) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // the caller may have gone
}

func rateLimited(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("X-RateLimit-Requests-Remaining", "0")
	w.Header().Set("X-RateLimit-Requests-Reset", strconv.FormatInt(time.Now().Add(Limited).UnixMilli(), 10))
	(&failure{http.StatusBadRequest, "ratelimited", "RATELIMITED", "Rate limit exceeded", ""}).write(w)
}

func (l *Linear) serveGraphQL(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	data, failed := l.answer(r)
	if failed != nil {
		failed.write(w)
		return
	}
	reply(w, http.StatusOK, object{"data": data})
}

func (l *Linear) answer(r *http.Request) (any, *failure) {
	user, authorization := Person, r.Header.Get("Authorization")
	switch {
	case authorization == "Bearer "+Key:
		return nil, &failure{http.StatusBadRequest, "invalid input", "INPUT_ERROR", "An API key is not a Bearer token", ""}
	case l.grant.access != "" && authorization == "Bearer "+l.grant.access:
		user = App
	case authorization != Key && authorization != ReadOnlyKey:
		return nil, &failure{http.StatusUnauthorized, "authentication error", "AUTHENTICATION_ERROR", "Authentication required, not authenticated", ""}
	}
	operation, variables, err := parse(r)
	if err != nil {
		l.t.Errorf("Linear got a request that breaks its schema: %v", err)
		return nil, &failure{http.StatusBadRequest, "graphql error", "GRAPHQL_VALIDATION_FAILED", err.Error(), ""}
	}
	run, root := execution{variables}, l.mutations(user)
	if operation.Operation == ast.Query {
		root = l.queries(user)
	} else if authorization == ReadOnlyKey {
		return nil, forbidden()
	}
	const mostPoints = 10_000
	points := run.cost(operation.SelectionSet)
	if l.points += points; points > mostPoints {
		return nil, &failure{http.StatusBadRequest, "invalid input", "INPUT_ERROR", "Query too complex", ""}
	}
	return run.complete(root, operation.SelectionSet)
}

func parse(r *http.Request) (*ast.OperationDefinition, object, error) {
	var request struct {
		Query     string
		Variables object
	}
	body := json.NewDecoder(r.Body)
	body.UseNumber()
	if err := body.Decode(&request); err != nil {
		return nil, nil, err
	}
	document, faults := gqlparser.LoadQuery(schema(), request.Query)
	if faults != nil {
		return nil, nil, faults
	}
	variables, err := validator.VariableValues(schema(), document.Operations[0], request.Variables)
	return document.Operations[0], variables, err
}

// grant is the app's one pair of live tokens.
type grant struct{ access, refresh string }

// ExpireToken ends the app's access token.
func (l *Linear) ExpireToken() {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.grant.access = ""
}

func (l *Linear) serveToken(w http.ResponseWriter, r *http.Request) {
	l.mu.Lock()
	defer l.mu.Unlock()
	token := object{"access_token": "lin_oauth_" + uuid.NewString(), "token_type": "Bearer", "expires_in": 86399}
	switch kind, scope := r.PostFormValue("grant_type"), r.PostFormValue("scope"); {
	case r.PostFormValue("client_id") != AppID || r.PostFormValue("client_secret") != AppSecret:
		reply(w, http.StatusUnauthorized, object{"error": "invalid_client"})
		return
	case kind == "refresh_token" && r.PostFormValue("refresh_token") == l.grant.refresh:
		l.grant.refresh = uuid.NewString()
		token["refresh_token"] = l.grant.refresh
	case kind != "client_credentials" || scope == "" || strings.Contains(scope, " "):
		reply(w, http.StatusBadRequest, object{"error": "invalid_grant"})
		return
	}
	l.grant.access = text(token["access_token"])
	reply(w, http.StatusOK, token)
}
