package dashboard

import (
	"context"
	"crypto/rand"
	"net/http"
	"strings"
)

// A browser sends a host's cookies to all of its ports, and any of them may be
// somebody else's server. But it sends a cookie only under the cookie's path. So
// each browser's login has a room: a path that cannot be guessed, under which
// the whole dashboard is served again.
const rooms = "/at/"

// newRoom returns no room for a script, which sends its cookie where it chooses.
func newRoom(r *http.Request) string {
	if !strings.Contains(r.Header.Get("Accept"), "text/html") { // every browser asks for that
		return ""
	}
	return rooms + rand.Text()
}

type roomKey struct{}

// enter takes the room off a request's path, and keeps it for [roomOf].
func enter(next http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		room := rooms + r.PathValue("room")
		http.StripPrefix(room, next).ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), roomKey{}, room)))
	})
}

func roomOf(r *http.Request) string {
	room, _ := r.Context().Value(roomKey{}).(string)
	return room
}

// inRoom is the writer of an answer to a login.
type inRoom struct {
	http.ResponseWriter
	room string
}

// Unwrap lets an event stream flush.
func (w inRoom) Unwrap() http.ResponseWriter { return w.ResponseWriter }

// relink points a page's links into the room. Quotes in people's text are
// escaped, so only the templates' own attributes match.
func (w inRoom) relink(html string) string {
	for _, attribute := range []string{` href="`, ` src="`, ` action="`} {
		html = strings.ReplaceAll(html, attribute+"/", attribute+w.room+"/")
	}
	return html
}
