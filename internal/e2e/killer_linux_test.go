package e2e

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A callRunner runs a call, which says whether it was answered, and reports whether it killed the process that serves it.
type callRunner func(name string, server *os.Process, call func() (answered bool)) (killed bool)

// killer kills a process at a random moment in the time that its call usually takes.
// The seed decides the fractions, and the machine's pace where they fall.
type killer struct {
	t     *testing.T
	tally *killTally
	dice  *rand.Rand
	// left counts down the kills that come before the answer.
	left int
	// tookChildren is true of the last kill if it was as a power cut is, and not of the one process.
	tookChildren bool
}

func (k *killer) strike(name string, server *os.Process, call func() bool) (killed bool) {
	usual := k.tally.usualTime(name)
	if k.left == 0 || usual == 0 || k.dice.IntN(4) == 0 {
		return k.spare(name, server, call)
	}
	k.tookChildren = k.dice.IntN(3) > 0
	fuse, over := time.Duration(k.dice.Float64()*float64(usual)), make(chan struct{})
	timer := time.AfterFunc(fuse, func() {
		defer close(over)
		if k.tookChildren && server.Signal(syscall.SIGSTOP) == nil {
			killDescendants(server.Pid)
		}
		_ = server.Kill() // it may just have ended
	})
	began, answered := time.Now(), call()
	if timer.Stop() {
		k.tally.took(name, time.Since(began))
		return false
	}
	<-over
	if !answered {
		k.t.Logf("killed %s after %s of %s; with its children: %t", name, fuse, usual, k.tookChildren)
		k.tally.hit(name, k.tookChildren)
		k.left--
	}
	return true
}

func (k *killer) spare(name string, _ *os.Process, call func() bool) bool {
	began := time.Now()
	call()
	k.tally.took(name, time.Since(began))
	return false
}

// killDescendants kills all below a stopped process. Each is stopped first, so that none sees another die.
func killDescendants(pid int) {
	lists, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/children", pid))
	for _, list := range lists {
		children, _ := os.ReadFile(list) // the thread may have ended
		for field := range strings.FieldsSeq(string(children)) {
			if child, err := strconv.Atoi(field); err == nil && syscall.Kill(child, syscall.SIGSTOP) == nil {
				killDescendants(child)
				_ = syscall.Kill(child, syscall.SIGKILL)
			}
		}
	}
}

// killTally is what the killers of a sweep share.
type killTally struct {
	mu    sync.Mutex
	usual map[string]time.Duration
	// hits counts for each call the kills of gaffer alone, and of gaffer with its children.
	hits map[string][2]int
}

func (k *killTally) usualTime(name string) time.Duration {
	k.mu.Lock()
	defer k.mu.Unlock()
	return k.usual[name]
}

// took lets the estimate rise at once and fall slowly, so that the ends of the longer calls are hit too.
func (k *killTally) took(name string, time time.Duration) {
	k.mu.Lock()
	defer k.mu.Unlock()
	k.usual[name] = max(time, (2*k.usual[name]+time)/3)
}

func (k *killTally) hit(name string, withChildren bool) {
	k.mu.Lock()
	defer k.mu.Unlock()
	hits := k.hits[name]
	if withChildren {
		hits[1]++
	} else {
		hits[0]++
	}
	k.hits[name] = hits
}

func (k *killTally) String() string {
	lines, total := "", 0
	for _, name := range slices.Sorted(maps.Keys(k.hits)) {
		hits := k.hits[name]
		lines += fmt.Sprintf("\n%-15s %4d alone %4d with children", name, hits[0], hits[1])
		total += hits[0] + hits[1]
	}
	return fmt.Sprintf("%d kills came before the answer:%s", total, lines)
}
