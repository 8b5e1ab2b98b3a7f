package web

import (
	"cmp"
	"encoding/json"
	"errors"
	"net/http"
)

func fail(w http.ResponseWriter, status int, message string) {
	send(w, status, map[string]string{"error": message})
}

func send(w http.ResponseWriter, status int, body any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body) // a client that has gone needs no answer
}

// refusal is an error that the caller can mend. Any other is gaffer's own.
type refusal struct {
	error
	status int
}

func badRequest(err error) error {
	if err == nil {
		return nil
	}
	return refusal{err, http.StatusBadRequest}
}

// answer makes a handler that sends a function's result, or its error, as JSON.
func answer[T any](status int, do func(*http.Request) (T, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := do(r)
		if err != nil {
			refused, _ := errors.AsType[refusal](err)
			fail(w, cmp.Or(refused.status, http.StatusInternalServerError), err.Error())
			return
		}
		send(w, status, body)
	})
}
