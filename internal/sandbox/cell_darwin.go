package sandbox

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

const systemPaths = `/usr /bin /sbin /opt /nix/store /System/Library /System/Cryptexes /System/Volumes/Preboot/Cryptexes
	/Library/Apple /Library/Developer /Library/Frameworks /Library/Java /Applications/Xcode*.app
	/etc/hosts /etc/passwd /etc/group /etc/services /etc/protocols /etc/localtime /etc/ssl/cert.pem /etc/ssl/openssl.cnf
	/var/db/timezone /var/db/dyld /var/select`

const remedy = "sandbox-exec cannot nest, so start gaffer outside any other sandbox"

func borrowedAt(objects string) string { return resolved(objects) }

// run confines with the system's sandbox, which can forbid a path but not put
// another in its place, and has no loopback or process ids of its own. So git
// finds the throwaway directory through GIT_DIR, a command reaches even its own
// server only on a listed port, and a process that leaves its group lives on.
func (c *cell) run(ctx context.Context, command proc.Command) (int, error) {
	temp := filepath.Join(c.scratch, "tmp")
	if err := os.MkdirAll(temp, 0o700); err != nil {
		return -1, err
	}
	serving, stop := context.WithCancel(ctx)
	defer stop()
	port, err := c.proxy.Open(serving)
	if err != nil {
		return -1, err
	}
	ports := []string{strconv.Itoa(port)}
	for _, e := range c.hosts.localPorts() {
		ports = append(ports, e.Port)
	}
	env := slices.Concat(c.env, proxySettings(port), []string{"TMPDIR=" + temp})
	if c.gitDir != "" {
		env = append(env, "GIT_DIR="+c.gitDir, "GIT_WORK_TREE="+c.worktree)
	}
	profile := seatbeltProfile(append(c.view.effective(), rule{path: temp, access: writable}), ports)
	command.Args = slices.Concat([]string{"/usr/bin/sandbox-exec", "-p", profile, "/usr/bin/env", "--"}, env, command.Args)
	command.Env, command.Sweep = nil, true
	return command.Run(ctx)
}
