package dashboard

import (
	"errors"
	"fmt"
	"html/template"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// page is a template of the pages folder, with what it shows.
type page struct {
	Template, Title string
	// Section is the link to mark in the navigation.
	Section string
	Body    any
}

var templates = sync.OnceValue(func() *template.Template {
	return template.Must(template.New("").Funcs(template.FuncMap{
		"applies":  studio.Applies,
		"clip":     limit.Clip,
		"dollars":  func(amount float64) string { return fmt.Sprintf("$%.2f", amount) },
		"passages": passages,
		"reason":   reason,
		"sentence": words.Capital,
		"when":     when,
		"words":    func(s state.TaskState) string { return strings.ReplaceAll(string(s), "_", " ") },
	}).ParseFS(files, "pages/*.html"))
})

func (p page) write(w http.ResponseWriter, status int) {
	var html strings.Builder
	if err := templates().ExecuteTemplate(&html, p.Template+".html", p); err != nil {
		http.Error(w, err.Error(), http.StatusInternalServerError)
		return
	}
	text := html.String()
	if w, loggedIn := w.(inRoom); loggedIn {
		text = w.relink(text)
	}
	send(w, status, "text/html", text)
}

func send(w http.ResponseWriter, status int, kind, text string) {
	w.Header().Set("Content-Type", kind+"; charset=utf-8")
	w.WriteHeader(status)
	_, _ = io.WriteString(w, words.Printable(text)) // a browser that has gone needs no answer
}

func tell(w http.ResponseWriter, status int, title, message string) {
	page{Template: "message", Title: title, Body: words.Capital(message)}.write(w, status)
}

func fail(w http.ResponseWriter, err error) {
	if errors.As(err, new(missing)) {
		tell(w, http.StatusNotFound, "Not found", err.Error())
	} else {
		tell(w, http.StatusInternalServerError, "Something went wrong", err.Error())
	}
}

// show makes the handler of a page.
func show(draw func(*http.Request) (page, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if p, err := draw(r); err != nil {
			fail(w, err)
		} else {
			p.write(w, http.StatusOK)
		}
	})
}

// plain makes the handler of a text that may be too long for a page.
func plain(read func(*http.Request) (string, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if text, err := read(r); err != nil {
			fail(w, err)
		} else {
			send(w, http.StatusOK, "text/plain", text)
		}
	})
}

// act makes the handler of a form. It answers with what was done, or why nothing was.
func act(do func(*http.Request) (string, error)) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, limit.Request)
		if err := r.ParseForm(); err != nil {
			tell(w, http.StatusBadRequest, "Refused", "the form cannot be read: "+err.Error())
		} else if done, err := do(r); err != nil {
			tell(w, http.StatusConflict, "Refused", err.Error())
		} else {
			tell(w, http.StatusOK, "Done", done)
		}
	})
}

// reason words why a task or a gate waits, without the closing advice that is for an agent.
func reason(why string) string {
	if call := strings.Index(why, " with run_gate {"); call >= 0 && strings.HasPrefix(why, "the ") {
		if advice := strings.LastIndex(why[:call], "; "); advice >= 0 {
			why = why[:advice]
		}
	}
	return why
}

// when gives an instant briefly, leaving out the day if it is today.
func when(t state.Time) string {
	if at := t.Local(); at.Format(time.DateOnly) != time.Now().Format(time.DateOnly) {
		return at.Format("2 Jan 15:04")
	}
	return t.Local().Format("15:04")
}
