package claude

import (
	"maps"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// End kills a run that outlived the gaffer that launched it, and the processes
// that the run started. It reports whether there was such a run.
func End(identity string) bool {
	number, _, _ := strings.Cut(identity, "@")
	pid, err := strconv.Atoi(number)
	if err != nil || !proc.Alive(identity) {
		return false
	}
	family{pid: identity}.kill()
	return true
}

// kin places a living process.
type kin struct{ pid, parent, session int }

// family holds the identities of a process and its descendants, by id. claude
// gives each shell a session of its own, so its process group is not enough.
// A process belongs if its parent or the founder of its session does.
type family map[int]string

// living brings the family up to date and returns its members.
func (f family) living() (members []int) {
	maps.DeleteFunc(f, func(pid int, identity string) bool {
		now := proc.Identify(pid)
		return now != "" && now != identity // the id has gone to a stranger
	})
	dependants := map[int][]int{}
	for _, p := range processes() {
		dependants[p.parent] = append(dependants[p.parent], p.pid)
		dependants[p.session] = append(dependants[p.session], p.pid)
	}
	var queue []int
	for pid, identity := range f {
		if len(dependants[pid]) == 0 && !proc.Alive(identity) {
			delete(f, pid)
		} else {
			queue = append(queue, pid)
		}
	}
	for i := 0; i < len(queue); i++ {
		if proc.Alive(f[queue[i]]) {
			members = append(members, queue[i])
		}
		for _, pid := range dependants[queue[i]] {
			if _, known := f[pid]; !known {
				f[pid], queue = proc.Identify(pid), append(queue, pid)
			}
		}
	}
	return members
}

// kill goes round again for what was forked meanwhile, and gives up on a
// process that the system cannot end.
func (f family) kill() {
	for deadline := time.Now().Add(grace); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		members := f.living()
		if len(members) == 0 {
			return
		}
		for _, pid := range members {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may just have ended
		}
	}
}
