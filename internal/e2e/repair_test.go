package e2e

import "testing"

func TestRepairTakesACloneThatLacksMostOfTheCommitsOnRecord(t *testing.T) {
	t.Parallel()
	s := openShop(t)
	s.finish(s.claim(args{"title": "Cart"}), "cart", "cart\n")
	// These were on branches that have been squashed and deleted since.
	_, err := openStore(t, s.World).Exec(`
		WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 200)
		INSERT INTO sprints (project_id, kind, number, goal, branch, head, plan, document, created_at, closed_at)
		SELECT 1, 'sprint', i, 'Sell', 'sprint-' || i, printf('%040d', i), '', '', 1, 1 FROM n`)
	orFatal(t, err)
	clone := s.Folder(t.TempDir())
	clone.Git("clone", s.repo.Path, ".")
	s.MustGaffer("repair", "acme/shop", clone.Path)
	wantText(t, s.MustGaffer("status"), clone.Path)
}
