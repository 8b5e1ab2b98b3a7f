package slack

import (
	"errors"
	"fmt"
	"net/http"
	"time"

	api "github.com/slack-go/slack"

	"github.com/gaffer-mcp/gaffer/internal/outbox"
)

// refusal is an answer that trying again will not change. Nothing took effect.
type refusal struct {
	error
	// code is Slack's own word for it, if Slack gave one.
	code string
}

func refuse(code string, err error) error { return outbox.Permanent(refusal{err, code}) }

func refused(err error) bool { return errors.As(err, new(refusal)) }

// errLimited is a rate limit. Nothing took effect.
var errLimited = errors.New("the rate limit is reached")

// explain says what Slack would not do, and marks the error for the outbox.
func explain(action string, err error) error {
	if err == nil {
		return nil
	}
	answer, _ := errors.AsType[api.SlackErrorResponse](err)
	status, _ := errors.AsType[api.StatusCodeError](err)
	limit, limited := errors.AsType[*api.RateLimitedError](err)
	rest := time.Minute // Slack counts by the minute
	if limited {
		rest = limit.RetryAfter
	}
	switch code := answer.Err; {
	case limited, status.Code == http.StatusTooManyRequests, code == "ratelimited", code == "rate_limited":
		return outbox.Limited(fmt.Errorf("cannot %s in Slack: %w", action, errLimited), time.Now().Add(rest))
	case code != "" && !isTransient(code), status.Code/100 == 4 && status.Code != http.StatusRequestTimeout:
		return refuse(code, fmt.Errorf("cannot %s in Slack: %w; %s", action, err, remedy(answer)))
	}
	return fmt.Errorf("cannot %s in Slack: %w", action, err)
}

// isTransient reports whether an error is Slack's own trouble. The request may have taken effect.
func isTransient(code string) bool {
	switch code {
	case "internal_error", "fatal_error", "service_unavailable", "request_timeout", "team_added_to_org":
		return true
	}
	return false
}

func remedy(answer api.SlackErrorResponse) string {
	switch answer.Err {
	case "channel_not_found", "not_in_channel":
		return "invite the bot to the channel, or choose another with: gaffer connect slack"
	case "missing_scope":
		return "give the token the scope " + answer.Needed
	case "user_not_found":
		return "use the member ID from their profile, such as U012AB3CD"
	}
	return "check the token and the channel with: gaffer connect slack"
}
