package e2e

import (
	"fmt"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

func TestProgressSaysWhereItStoppedCounting(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	store := openStore(t, s.World)
	fail := func(count int) {
		_, err := store.Exec(`
			WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < ?)
			INSERT INTO tasks (project_id, sprint_id, task_key, title, description, acceptance, tags, role, estimate, milestone,
				priority, unattended, in_goal, confined, state, waits, created_at)
			SELECT 1, 0, '', 'Cart', '', '[]', '[]', '', '', '', 2, TRUE, FALSE, TRUE, 'failed', 'it broke', 1 FROM n`, count)
		orFatal(t, err)
	}
	fail(limit.Counted - 1)
	wantText(t, s.MustGaffer("progress"), fmt.Sprintf("0 delivered, %d blocked", limit.Counted-1))
	fail(2)
	wantText(t, s.MustGaffer("progress"), fmt.Sprintf("0 delivered, at least %d blocked", limit.Counted))
}
