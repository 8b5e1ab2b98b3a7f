package runner

import (
	"testing"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

func TestTheWaitBetweenAttemptsDoublesUpToTheLimit(t *testing.T) {
	rig.UnderCaps(t, func(t *testing.T) {
		delays := relaunchDelays(time.Second)
		delays.RandomizationFactor = 0
		for doubled := time.Second; doubled < 4*limit.Relaunch; doubled *= 2 {
			if got, want := delays.NextBackOff(), min(doubled, limit.Relaunch); got != want {
				t.Errorf("it waits %s, want %s", got, want)
			}
		}
	})
}
