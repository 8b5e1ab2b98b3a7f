package outbox

import (
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"time"
)

// Webhook returns a handler that gives receive a request's whole body, and answers with
// its status and, unless that is 200, its reason. Anybody can reach one, so a body over
// most bytes is refused early, a slow one is cut off, and gaffer's own trouble is only logged.
func Webhook(most int64, receive func(r *http.Request, body []byte) (status int, why error)) http.HandlerFunc {
	tooLarge := fmt.Sprintf("the body is over the limit of %d MiB; subscribe only to the events that gaffer needs", most>>20)
	return func(w http.ResponseWriter, r *http.Request) {
		if r.ContentLength > most {
			http.Error(w, tooLarge, http.StatusRequestEntityTooLarge)
			return
		}
		_ = http.NewResponseController(w).SetReadDeadline(time.Now().Add(10 * time.Second)) // net/http's own writer has deadlines
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, most))
		if errors.As(err, new(*http.MaxBytesError)) {
			http.Error(w, tooLarge, http.StatusRequestEntityTooLarge)
			return
		} else if err != nil {
			http.Error(w, "the body was cut short; send it again", http.StatusBadRequest)
			return
		}
		switch status, why := receive(r, body); {
		case why == nil:
		case status >= http.StatusInternalServerError:
			slog.Warn("a webhook was not stored", "path", r.URL.Path, "cause", why)
			http.Error(w, "the event was not stored; gaffer's log says why", status)
		default:
			http.Error(w, why.Error(), status)
		}
	}
}
