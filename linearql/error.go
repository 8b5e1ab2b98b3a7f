package linearql

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/Khan/genqlient/graphql"
	"github.com/vektah/gqlparser/v2/gqlerror"
)

// Kind says what a caller can do about a failure.
type Kind int

// The kinds of failure. Only the first two pass with time.
const (
	Transient    Kind = iota // the request may or may not have taken effect
	RateLimited              // wait for [Error.Until]
	Unauthorized             // the token is wrong, revoked or expired
	Forbidden                // the token lacks a permission
	NotFound                 // also what Linear says of things that the user may not see
	Duplicate                // the id given to a create is taken
	Refused                  // anything else that is wrong with the request
)

// Error is a failed request.
type Error struct {
	Kind    Kind
	Message string
	// Until is when a rate limit ends.
	Until time.Time
}

func (e *Error) Error() string { return "Linear: " + e.Message }

// Is reports whether err is a failure of that kind.
func Is(err error, kind Kind) bool {
	failure, ok := errors.AsType[*Error](err)
	return ok && failure.Kind == kind
}

// classify goes by the body first: Linear sends most refusals with status 200,
// and its rate limit with 400.
func classify(err error, header http.Header) *Error {
	status := http.StatusOK
	list, _ := errors.AsType[gqlerror.List](err)
	if failed, ok := errors.AsType[*graphql.HTTPError](err); ok {
		status, list = failed.StatusCode, failed.Response.Errors
	}
	if len(list) == 0 && status == http.StatusOK {
		return &Error{Kind: Transient, Message: err.Error()}
	}
	first := &gqlerror.Error{}
	if len(list) > 0 && list[0] != nil {
		first = list[0]
	}
	extension := func(name string) string {
		text, _ := first.Extensions[name].(string)
		return text
	}
	message := cmp.Or(first.Message, http.StatusText(status))
	if more := extension("userPresentableMessage"); more != "" && more != message {
		message += ": " + more
	}
	const longest = 300 // a proxy's error page arrives here whole
	failure := &Error{Message: strings.ToValidUTF8(message[:min(len(message), longest)], "")}
	switch kind, code := extension("type"), extension("code"); {
	case code == "RATELIMITED" || kind == "ratelimited" || status == http.StatusTooManyRequests:
		failure.Kind, failure.Until = RateLimited, limitEnds(header)
	case code == "AUTHENTICATION_ERROR" || kind == "authentication error" || status == http.StatusUnauthorized:
		failure.Kind = Unauthorized
	case code == "FORBIDDEN" || kind == "forbidden" || status == http.StatusForbidden:
		failure.Kind = Forbidden
	case strings.HasPrefix(message, "Entity not found"):
		failure.Kind = NotFound
	case strings.HasPrefix(message, "conflict on insert") || strings.Contains(message, "with id") && strings.Contains(message, "already exists"):
		failure.Kind = Duplicate
	case status >= http.StatusInternalServerError || status == http.StatusRequestTimeout || code == "INTERNAL_SERVER_ERROR" && kind == "" ||
		slices.Contains([]string{"internal error", "network error", "lock timeout"}, kind):
		failure.Kind = Transient
	default:
		failure.Kind = Refused
	}
	return failure
}

// limitEnds returns the latest moment that the headers name, or a minute from now if they name none.
func limitEnds(header http.Header) (until time.Time) {
	if seconds, err := strconv.Atoi(header.Get("Retry-After")); err == nil {
		until = time.Now().Add(time.Duration(seconds) * time.Second)
	}
	// A query can cost more points than are left, so a budget may be spent before it reads 0.
	const dearestQuery = 10_000
	for budget, spentBelow := range map[string]int{"Requests": 1, "Endpoint-Requests": 1, "Complexity": dearestQuery} {
		left, err := strconv.Atoi(header.Get("X-RateLimit-" + budget + "-Remaining"))
		millis, _ := strconv.ParseInt(header.Get("X-RateLimit-"+budget+"-Reset"), 10, 64)
		if reset := time.UnixMilli(millis); err == nil && left < spentBelow && millis > 0 && reset.After(until) {
			until = reset
		}
	}
	if until.IsZero() {
		return time.Now().Add(time.Minute)
	}
	return until
}
