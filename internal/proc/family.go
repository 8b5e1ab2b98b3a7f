package proc

import (
	"maps"
	"syscall"
	"time"
)

// kin places a process.
type kin struct{ pid, parent, session int }

// Family holds what [Identify] calls a process and its descendants, by id. It follows
// those that leave the process group: one belongs if its parent or the founder of its session does.
type Family map[int]string

// KillFamily ends the named process and its descendants, and reports whether it still ran.
func KillFamily(identity string) bool {
	if !Alive(identity) {
		return false
	}
	Family{pidOf(identity): identity}.Kill()
	return true
}

// Census brings the family up to date and returns its living members. It has to be
// taken often, since a process that has left its session is known only by its parent.
func (f Family) Census() (members []int) {
	maps.DeleteFunc(f, func(pid int, identity string) bool {
		now := Identify(pid)
		return now != "" && now != identity // the id has gone to a stranger
	})
	dependants := map[int][]int{}
	for _, p := range processes() {
		dependants[p.parent] = append(dependants[p.parent], p.pid)
		dependants[p.session] = append(dependants[p.session], p.pid)
	}
	var queue []int
	for pid, identity := range f {
		if len(dependants[pid]) == 0 && !Alive(identity) {
			delete(f, pid)
		} else {
			queue = append(queue, pid)
		}
	}
	for i := 0; i < len(queue); i++ {
		if Alive(f[queue[i]]) {
			members = append(members, queue[i])
		}
		for _, pid := range dependants[queue[i]] {
			if _, known := f[pid]; !known {
				f[pid], queue = Identify(pid), append(queue, pid)
			}
		}
	}
	return members
}

// Kill ends every member. It goes round again for what was forked meanwhile,
// and gives up on a process that the system cannot end.
func (f Family) Kill() {
	for deadline := time.Now().Add(grace); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		members := f.Census()
		if len(members) == 0 {
			return
		}
		for _, pid := range members {
			_ = syscall.Kill(pid, syscall.SIGKILL) // it may just have ended
		}
	}
}
