package sandbox

import (
	"fmt"
	"strings"
)

// seatbeltBase forbids all but running programs. Of the system's services it
// allows those for users' names and certificates, and not the keychain's.
const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork sysctl-read ipc-posix-sem file-read-metadata)
(allow signal process-info* (target same-sandbox))
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo") (global-name "com.apple.trustd.agent"))
(allow file-read* (literal "/") (literal "/dev/random") (literal "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null") (literal "/dev/zero") (subpath "/dev/fd"))
(allow network-bind network-inbound (local ip "localhost:*"))
`

// seatbeltProfile returns a profile for sandbox-exec on macOS, in which the
// last rule that matches counts. The ports are the loopback's that may be reached.
func seatbeltProfile(rules []rule, ports []string) string {
	var profile strings.Builder
	profile.WriteString(seatbeltBase)
	quote := strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace
	grant := func(path string, a access) {
		read, write := "deny", "deny"
		if a == readable || a == writable {
			read = "allow"
		}
		if a == writable {
			write = "allow"
		}
		fmt.Fprintf(&profile, "(%s file-read-data file-read-xattr (subpath \"%s\"))\n(%s file-write* (subpath \"%[2]s\"))\n", read, quote(path), write)
	}
	for _, r := range rules {
		if r.source == "" {
			grant(r.path, r.access)
		} else {
			grant(r.path, hidden)
		}
	}
	for _, r := range rules {
		if r.source != "" {
			grant(resolved(r.source), r.access)
		}
	}
	for _, port := range ports {
		fmt.Fprintf(&profile, "(allow network-outbound (remote ip \"localhost:%s\"))\n", port)
	}
	return profile.String()
}
