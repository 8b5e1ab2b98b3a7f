package sandbox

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

// endpoint is a host and a port. In a list, no port means those of the web.
type endpoint struct{ host, port string }

func newEndpoint(host, port string) endpoint {
	if addr, err := netip.ParseAddr(host); err == nil {
		return endpoint{addr.Unmap().String(), port}
	}
	return endpoint{strings.ToLower(strings.TrimSuffix(host, ".")), port}
}

func endpointOf(u *url.URL) endpoint {
	usual := "443"
	if u.Scheme == "http" {
		usual = "80"
	}
	return newEndpoint(u.Hostname(), cmp.Or(u.Port(), usual))
}

func (e endpoint) address() string { return net.JoinHostPort(e.host, e.port) }

func (e endpoint) onWebPort() bool { return e.port == "80" || e.port == "443" }

// String returns the entry that would list the endpoint.
func (e endpoint) String() string {
	if e.onWebPort() {
		return e.host
	}
	return e.address()
}

func (e endpoint) covers(other endpoint) bool {
	suffix, wild := strings.CutPrefix(e.host, "*")
	return (e.host == other.host || wild && strings.HasSuffix(other.host, suffix)) &&
		(e.port == other.port || e.port == "" && other.onWebPort())
}

func isLocal(host string) bool {
	addr, _ := netip.ParseAddr(host)
	return host == "localhost" || addr.IsLoopback()
}

// hostList is where a confined command may connect.
type hostList struct {
	listed []endpoint
	// mirrors stand in for registries, by this machine's own settings.
	mirrors []endpoint
	// isRegistry knows the registries themselves.
	isRegistry func(endpoint) bool
}

func parseHosts(entries []string) (hostList, error) {
	hosts := hostList{isRegistry: func(endpoint) bool { return false }}
	for _, entry := range entries {
		e, ok := parseEntry(strings.TrimSpace(entry))
		if !ok {
			return hosts, fmt.Errorf("%q is not a host; write it like example.com, *.example.com or localhost:5432", entry)
		}
		hosts.listed = append(hosts.listed, e)
	}
	return hosts, nil
}

// addRegistries lists the package registries, and the mirrors that the settings name.
func (h *hostList) addRegistries(isRegistry func(endpoint) bool, settings []string) {
	h.isRegistry = isRegistry
	for _, s := range toolSettings {
		if s.namesMirror {
			h.mirrors = append(h.mirrors, s.mirrors(settings)...)
		}
	}
}

func parseEntry(entry string) (endpoint, bool) {
	host, port, err := net.SplitHostPort(entry)
	if err != nil {
		host = strings.Trim(entry, "[]")
	} else if n, err := strconv.ParseUint(port, 10, 16); err != nil || n == 0 {
		return endpoint{}, false
	}
	e := newEndpoint(host, strings.TrimLeft(port, "0"))
	if _, err := netip.ParseAddr(e.host); err == nil {
		return e, true
	}
	name := strings.TrimPrefix(e.host, "*.")
	return e, name != "" && name[0] != '.' && strings.Trim(name, "abcdefghijklmnopqrstuvwxyz0123456789-_.") == ""
}

func (h hostList) lists(e endpoint) bool { return h.names(e) || h.isRegistry(e) }

// names is lists without asking a package manager.
func (h hostList) names(e endpoint) bool {
	return slices.Contains(h.mirrors, e) || slices.ContainsFunc(h.listed, func(entry endpoint) bool { return entry.covers(e) })
}

// admits reports whether a listed endpoint may be reached at an address that
// its name resolves to. Whoever owns a name can point it at the user's own
// network, so such an address has to be listed itself.
func (h hostList) admits(e endpoint, addr netip.Addr) bool {
	switch addr = addr.Unmap(); {
	case h.names(endpoint{addr.String(), e.port}):
		return true
	case addr.IsLoopback():
		return slices.Contains(h.mirrors, e) || h.names(endpoint{"localhost", e.port})
	case addr.IsPrivate():
		// Only the user's own resolver gives a registry a private address: it is a mirror.
		return slices.Contains(h.mirrors, e) || h.isRegistry(e)
	case netip.MustParsePrefix("100.64.0.0/10").Contains(addr): // overlay networks, and some clouds' own services
		return slices.Contains(h.mirrors, e)
	}
	return addr.IsGlobalUnicast() && !netip.MustParsePrefix("0.0.0.0/8").Contains(addr)
}

// localPorts returns the endpoints on this machine that are forwarded as plain
// TCP, one for each port. A confined process may not open a port below 1024.
func (h hostList) localPorts() []endpoint {
	var local []endpoint
	for _, e := range slices.Concat(h.listed, h.mirrors) {
		port, _ := strconv.Atoi(e.port)
		if isLocal(e.host) && port >= 1024 && !slices.ContainsFunc(local, func(seen endpoint) bool { return seen.port == e.port }) {
			local = append(local, e)
		}
	}
	return local
}
