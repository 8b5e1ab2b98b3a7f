package outbox

import (
	"errors"
	"time"
)

// Permanent marks an error that trying again cannot cure. The update is kept and
// shown in status, until a person retries it or its task has another event.
func Permanent(err error) error { return permanentError{err} }

type permanentError struct{ error }

func (e permanentError) Unwrap() error { return e.error }

// Limited marks a rate limit. No process uses the account again before until.
func Limited(err error, until time.Time) error { return limitedError{err, until} }

// IsLimited reports whether an error is a rate limit, after which no more requests should be made.
func IsLimited(err error) bool { return errors.As(err, new(limitedError)) }

type limitedError struct {
	error
	until time.Time
}

func (e limitedError) Unwrap() error { return e.error }
