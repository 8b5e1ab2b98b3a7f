// Package egress is the way out for code that may reach only listed hosts: a
// confined command, or a page in the browser.
package egress

import (
	"cmp"
	"fmt"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strconv"
	"strings"
)

// Endpoint is a host and a port. In a list, no port means those of the web.
type Endpoint struct{ Host, Port string }

func newEndpoint(host, port string) Endpoint {
	if addr, err := netip.ParseAddr(host); err == nil {
		return Endpoint{addr.Unmap().String(), port}
	}
	return Endpoint{strings.ToLower(strings.TrimSuffix(host, ".")), port}
}

// Of returns the endpoint that a URL leads to.
func Of(u *url.URL) Endpoint {
	usual := "443"
	if u.Scheme == "http" || u.Scheme == "ws" {
		usual = "80"
	}
	return newEndpoint(u.Hostname(), cmp.Or(u.Port(), usual))
}

// Address returns what to dial.
func (e Endpoint) Address() string { return net.JoinHostPort(e.Host, e.Port) }

func (e Endpoint) onWebPort() bool { return e.Port == "80" || e.Port == "443" }

// String returns the entry that would list the endpoint.
func (e Endpoint) String() string {
	if e.onWebPort() {
		return e.Host
	}
	return e.Address()
}

// Loopback reports whether a name or an address is this machine's, without looking it up.
func Loopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// Hosts is a list that a person wrote.
type Hosts []Endpoint

// ParseHosts reads entries of the form host (ports 80 and 443) or host:port,
// where host is an address, a name, or *.name for all below it.
func ParseHosts(entries []string) (Hosts, error) {
	var hosts Hosts
	for _, entry := range entries {
		e, ok := parseEntry(strings.TrimSpace(entry))
		if !ok {
			return nil, fmt.Errorf("%q is not a host; write it like example.com, *.example.com or localhost:5432", entry)
		}
		hosts = append(hosts, e)
	}
	return hosts, nil
}

func parseEntry(entry string) (Endpoint, bool) {
	host, port, err := net.SplitHostPort(entry)
	if err != nil {
		host = strings.Trim(entry, "[]")
	} else if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return Endpoint{}, false
	}
	e := newEndpoint(host, strings.TrimLeft(port, "0"))
	if _, err := netip.ParseAddr(e.Host); err == nil {
		return e, true
	}
	name := strings.TrimPrefix(e.Host, "*.")
	return e, name != "" && name[0] != '.' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

// Cover reports whether any entry lists the endpoint.
func (h Hosts) Cover(e Endpoint) bool {
	return slices.ContainsFunc(h, func(entry Endpoint) bool {
		suffix, wild := strings.CutPrefix(entry.Host, "*")
		return (entry.Host == e.Host || wild && strings.HasSuffix(e.Host, suffix)) &&
			(entry.Port == e.Port || entry.Port == "" && e.onWebPort())
	})
}
