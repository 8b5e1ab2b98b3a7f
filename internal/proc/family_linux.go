package proc

import (
	"os"
	"strconv"

	"golang.org/x/sys/unix"
)

// processes skips those that end meanwhile.
func processes() (all []kin) {
	entries, _ := os.ReadDir("/proc") // with no /proc, process groups are all there is to go by
	for _, entry := range entries {
		if pid, err := strconv.Atoi(entry.Name()); err == nil {
			if s, ok := readStat(pid); ok {
				all = append(all, s.kin)
			}
		}
	}
	return all
}

// AdoptOrphans makes this process the parent of any descendant that loses its
// own, so that [EndChildren] finds even one that left its process group.
func AdoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }

// EndChildren kills this process's children, and then those that they leave to it.
func EndChildren() {
	for again := true; again; {
		again = false
		for _, p := range processes() {
			if p.parent == os.Getpid() && unix.Kill(p.pid, unix.SIGKILL) == nil {
				_, _ = unix.Wait4(p.pid, nil, 0, nil) // if it fails, the next round finds the child again
				again = true
			}
		}
	}
}
