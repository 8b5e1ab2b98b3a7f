package fake

import (
	"bufio"
	"context"
	"encoding/json"
	"net"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/gaffer-mcp/gaffer/internal/proc"
)

// T is what the agents need of a test.
type T interface {
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
}

// Agents plays each launch of the program in ./agent, which stands in for
// claude where the real one would be too slow, or cannot be made to fail.
type Agents struct {
	// Address is the value for ANTHROPIC_BASE_URL.
	Address string

	mu   sync.Mutex
	runs []*Run
	peak int
}

// NewAgents plays each run on a goroutine of its own, until the test ends.
func NewAgents(t T, play func(*Run)) *Agents {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	a := &Agents{Address: listener.Addr().String()}
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go func() {
				defer conn.Close()
				if run := a.admit(t, conn); run != nil {
					play(run)
				}
			}()
		}
	}()
	return a
}

func (a *Agents) admit(t T, conn net.Conn) *Run {
	r := &Run{t: t, Began: time.Now(), conn: bufio.NewReadWriter(bufio.NewReader(conn), bufio.NewWriter(conn))}
	if launch, _ := r.conn.ReadBytes('\n'); json.Unmarshal(launch, r) != nil {
		return nil // it was killed as it started
	}
	system, _ := os.ReadFile(r.Flag("append-system-prompt-file")) // gone if the run has ended already
	servers, _ := os.ReadFile(r.Flag("mcp-config"))
	gaffer := gjson.GetBytes(servers, "mcpServers.gaffer")
	r.System, r.URL, r.Token = string(system), gaffer.Get("url").Str, strings.TrimPrefix(gaffer.Get("headers.Authorization").Str, "Bearer ")
	r.process = proc.Identify(r.PID)

	a.mu.Lock()
	defer a.mu.Unlock()
	a.runs = append(a.runs, r)
	alive := map[string]bool{}
	for _, other := range a.runs[max(0, len(a.runs)-50):] {
		if other.Alive() {
			if alive[other.Dir] {
				t.Errorf("two agents are at work in %s", other.Dir)
			}
			alive[other.Dir] = true
		}
	}
	a.peak = max(a.peak, len(alive))
	r.Print(`{"type":"system","subtype":"init"}`)
	return r
}

// Runs returns the launches so far of a phase, or with none of all phases.
func (a *Agents) Runs(phase string) []*Run {
	a.mu.Lock()
	defer a.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(a.runs), func(r *Run) bool { return phase != "" && r.Phase() != phase })
}

// Peak returns the most that were alive at once.
func (a *Agents) Peak() int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.peak
}
