package job

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"net"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/state"
)

// The ranges lie above the ports that servers favour, and below those that the system hands out.
const (
	lowestPort = 20000
	rangeSize  = 20
)

// Ports is a range of ports, named by its first.
type Ports int64

func (p Ports) String() string { return fmt.Sprintf("%d-%d", p, p+rangeSize-1) }

// Env returns the settings that tell a command of the range, and give each name a port in it.
func (p Ports) Env(names []string) []string { return p.lane(names, 0) }

// lane is [Ports.Env] for one of several commands that run at once, each with ports of its own.
func (p Ports) lane(names []string, lane int) []string {
	env := []string{"GAFFER_PORTS=" + p.String()}
	for i, name := range names {
		env = append(env, fmt.Sprintf("%s=%d", name, int(p)+lane*len(names)+i))
	}
	return env
}

func (p Ports) free(ctx context.Context) bool {
	for port := p; port < p+rangeSize; port++ {
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", "127.0.0.1:"+strconv.Itoa(int(port)))
		if err != nil {
			return false
		}
		_ = listener.Close()
	}
	return true
}

// Ports returns the range of the checkout in dir. It was free when first
// given, and no other checkout has it for as long as this one is in use.
func (r Runner) Ports(ctx context.Context, dir string) (Ports, error) {
	first, err := state.Optional(r.DB.PortRange(ctx, dir))
	if first != 0 || err != nil {
		return Ports(first), err
	}
	err = r.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) (err error) {
		if first, err = state.Optional(tx.PortRange(ctx, dir)); first != 0 || err != nil {
			return err
		}
		given, err := tx.PortRanges(ctx)
		if err != nil {
			return err
		}
		for _, first = range candidates(dir, given) {
			if Ports(first).free(ctx) {
				return tx.SetPortRange(ctx, dir, first)
			}
		}
		return errors.New("no range of ports is free; release some claims, or stop the servers that they left running")
	})
	return Ports(first), err
}

// candidates lists the ranges that were never given, then those longest out of
// use. It starts from a place that depends on dir, so that two studios on one machine seldom meet.
func candidates(dir string, given []state.PortRangesRow) (firsts []int64) {
	taken := map[int64]bool{}
	var idle []int64
	for _, row := range given {
		if taken[row.First] = true; !row.Busy {
			idle = append(idle, row.First)
		}
	}
	start := int64(crc32.ChecksumIEEE([]byte(dir)))
	for i := range int64(limit.PortRanges) {
		if first := lowestPort + (start+i)%limit.PortRanges*rangeSize; !taken[first] {
			firsts = append(firsts, first)
		}
	}
	return append(firsts, idle...)
}
