package rig

import (
	"context"
	"io"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"strings"
)

// A Visitor is a person on the dashboard, with a cookie but no browser.
type Visitor struct {
	Origin string // http://127.0.0.1:PORT
	Client *http.Client

	t T
}

// DashboardLink runs `gaffer open` beside a running server, and returns its link.
func (w *World) DashboardLink() string {
	w.t.Helper()
	return strings.TrimSpace(w.MustGaffer("open", "--print"))
}

// Visit logs in with a link of `gaffer open`.
func (w *World) Visit(link string) Visitor {
	w.t.Helper()
	jar, err := cookiejar.New(nil)
	check(w.t, err)
	address, err := url.Parse(link)
	check(w.t, err)
	v := Visitor{Origin: "http://" + address.Host, Client: &http.Client{Jar: jar}, t: w.t}
	v.Page(address.RequestURI())
	return v
}

// Page returns the body of a path that must be there.
func (v Visitor) Page(path string) string {
	v.t.Helper()
	status, body := v.Send(http.MethodGet, path, nil, nil)
	if status != http.StatusOK {
		v.t.Fatalf("GET %s gave %d:\n%s", path, status, body)
	}
	return body
}

// Post sends a form as the dashboard's own pages do.
func (v Visitor) Post(path string, form url.Values) (status int, body string) {
	v.t.Helper()
	return v.Send(http.MethodPost, path, form, map[string]string{"Origin": v.Origin})
}

// Send makes any request.
func (v Visitor) Send(method, path string, form url.Values, headers map[string]string) (status int, body string) {
	v.t.Helper()
	request, err := http.NewRequestWithContext(context.Background(), method, v.Origin+path, strings.NewReader(form.Encode()))
	check(v.t, err)
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	for name, value := range headers {
		request.Header.Set(name, value)
	}
	request.Host = headers["Host"]
	response, err := v.Client.Do(request)
	check(v.t, err)
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	check(v.t, err)
	return response.StatusCode, string(text)
}
