package sandbox

import (
	"net/netip"
	"slices"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/egress"
)

// hostList is where a confined command may connect.
type hostList struct {
	listed egress.Hosts
	// mirrors stand in for registries, by this machine's own settings.
	mirrors egress.Hosts
	// isRegistry knows the registries themselves. It is nil if they are not listed.
	isRegistry func(egress.Endpoint) bool
}

// addRegistries lists the package registries, and the mirrors that the settings name.
func (h *hostList) addRegistries(isRegistry func(egress.Endpoint) bool, settings []string) {
	h.isRegistry = isRegistry
	for _, s := range toolSettings {
		if s.namesMirror {
			h.mirrors = append(h.mirrors, s.mirrors(settings)...)
		}
	}
}

func (h hostList) lists(e egress.Endpoint) bool { return h.names(e) || h.registry(e) }

func (h hostList) registry(e egress.Endpoint) bool { return h.isRegistry != nil && h.isRegistry(e) }

// names is lists without asking a package manager.
func (h hostList) names(e egress.Endpoint) bool {
	return slices.Contains(h.mirrors, e) || h.listed.Cover(e)
}

// admits reports whether a listed endpoint may be reached at an address that
// its name resolves to. Whoever owns a name can point it at the user's own
// network, so such an address has to be listed itself.
func (h hostList) admits(e egress.Endpoint, addr netip.Addr) bool {
	switch addr = addr.Unmap(); {
	case h.names(egress.Endpoint{Host: addr.String(), Port: e.Port}):
		return true
	case addr.IsLoopback():
		return slices.Contains(h.mirrors, e) || h.names(egress.Endpoint{Host: "localhost", Port: e.Port})
	case addr.IsPrivate():
		// Only the user's own resolver gives a registry a private address: it is a mirror.
		return slices.Contains(h.mirrors, e) || h.registry(e)
	case netip.MustParsePrefix("100.64.0.0/10").Contains(addr): // overlay networks, and some clouds' own services
		return slices.Contains(h.mirrors, e)
	}
	return addr.IsGlobalUnicast() && !netip.MustParsePrefix("0.0.0.0/8").Contains(addr)
}

// localPorts returns the endpoints on this machine that are forwarded as plain
// TCP, one for each port. A confined process may not open a port below 1024.
func (h hostList) localPorts() []egress.Endpoint {
	var local []egress.Endpoint
	for _, e := range slices.Concat(h.listed, h.mirrors) {
		port, _ := strconv.Atoi(e.Port)
		if egress.Loopback(e.Host) && port >= 1024 && !slices.ContainsFunc(local, func(seen egress.Endpoint) bool { return seen.Port == e.Port }) {
			local = append(local, e)
		}
	}
	return local
}
