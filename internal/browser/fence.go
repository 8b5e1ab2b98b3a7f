package browser

import (
	"context"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/egress"
)

// fence is what pages may reach. All of the browser's traffic but the app's own
// goes to its proxy, which works on connections, so no kind of request goes around it.
type fence struct {
	appPort string
	hosts   egress.Hosts
}

func newFence(appPort int, entries []string) (*fence, error) {
	f := &fence{appPort: strconv.Itoa(appPort)}
	hosts, err := egress.ParseHosts(entries)
	for _, e := range append(hosts, egress.Endpoint{Host: "localhost", Port: f.appPort}) {
		f.hosts = append(f.hosts, byOneName(e))
	}
	return f, err
}

func (f *fence) origin() string { return "http://localhost:" + f.appPort }

func (f *fence) allows(e egress.Endpoint) bool { return f.hosts.Cover(byOneName(e)) }

// byOneName writes both of localhost's addresses as that name.
func byOneName(e egress.Endpoint) egress.Endpoint {
	if e.Host == "127.0.0.1" || e.Host == "::1" {
		e.Host = "localhost"
	}
	return e
}

// serve opens the proxy on loopback, until stop is called.
func (f *fence) serve(ctx context.Context) (address string, stop func(), err error) {
	ctx, stop = context.WithCancel(ctx)
	port, err := egress.NewProxy(f.allows, nil).Open(ctx)
	if err != nil {
		stop()
	}
	return "http://127.0.0.1:" + strconv.Itoa(port), stop, err
}
