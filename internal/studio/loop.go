package studio

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/state"
)

// refuseLoop names the cycle that a task's stored dependencies form, if they do.
func (c *Change) refuseLoop(ctx context.Context, task state.TaskID) error {
	if loops, err := c.NeedsItself(ctx, task); !loops {
		return err
	}
	return refuseLoops([]state.TaskID{task}, func(id state.TaskID) ([]state.TaskID, error) { return c.NeedIDs(ctx, id) })
}

// refuseLoops names a dependency cycle that is reachable from the starts, if there is one.
func refuseLoops[N comparable](starts []N, needs func(N) ([]N, error)) error {
	const onPath, cleared = 1, 2
	marks := map[N]int{}
	var path []string
	var visit func(nodes []N) error
	visit = func(nodes []N) error {
		for _, node := range nodes {
			name := fmt.Sprint(node)
			switch marks[node] {
			case cleared:
				continue
			case onPath:
				loop := strings.Join(append(path[slices.Index(path, name):], name), " -> ")
				return fmt.Errorf("the dependencies form a cycle, so none of these could ever start: %s; remove one of them", loop)
			}
			marks[node], path = onPath, append(path, name)
			next, err := needs(node)
			if err == nil {
				err = visit(next)
			}
			if err != nil {
				return err
			}
			marks[node], path = cleared, path[:len(path)-1]
		}
		return nil
	}
	return visit(starts)
}
