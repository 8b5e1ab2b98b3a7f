package linearql

import (
	"cmp"
	"errors"
	"slices"
	"sort"
	"strconv"
	"testing"
	"time"
)

func TestALongListIsReadOldestFirstAcrossRateLimits(t *testing.T) {
	const length, pageSize, allowance = 60_000, 25, 250
	start := time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)
	for shape, after := range map[string]func(n int) time.Duration{
		"steady":                func(n int) time.Duration { return time.Duration(n) * time.Minute },
		"a burst after a year":  func(n int) time.Duration { return 365*24*time.Hour + time.Duration(n)*time.Millisecond },
		"bulk edits of 300":     func(n int) time.Duration { return time.Duration(n/300) * time.Second },
		"slowing down all year": func(n int) time.Duration { return time.Duration(n*n) * 10 * time.Millisecond },
	} {
		t.Run(shape, func(t *testing.T) {
			at := func(n int) time.Time { return start.Add(after(n)) }
			firstFrom := func(when time.Time) int { return sort.Search(length, func(n int) bool { return !at(n).Before(when) }) }
			limited, left, taken := errors.New("rate limit"), 0, 0
			list := timeline[int]{at: at}
			list.read = func(since time.Time, until *time.Time, cursor string) (nodes []int, _ Page, _ error) {
				if left--; left < 0 {
					return nil, Page{}, limited
				}
				end, _ := strconv.Atoi(cmp.Or(cursor, strconv.Itoa(length)))
				if until != nil {
					end = min(end, firstFrom(*until))
				}
				for ; end > firstFrom(since) && len(nodes) < pageSize; end-- {
					nodes = append(nodes, end-1)
				}
				return nodes, Page{HasNextPage: end > firstFrom(since), EndCursor: strconv.Itoa(end)}, nil
			}
			since := start
			list.take = func(nodes []int) error {
				if len(nodes) == 0 {
					return nil
				}
				last := nodes[len(nodes)-1]
				if nodes[0] != taken || last != taken+len(nodes)-1 || !slices.IsSorted(nodes) {
					t.Fatalf("after %d items came %v", taken, nodes)
				}
				taken, since = last+1, at(last).Add(time.Millisecond)
				return nil
			}
			// All the turns together may ask for three times as many pages as the list has.
			for turn := 0; taken < length; turn++ {
				left = allowance
				if err := list.walk(since, nil); err != nil && !errors.Is(err, limited) || turn > 3*length/pageSize/allowance {
					t.Fatalf("turn %d ended at item %d, with %v", turn, taken, err)
				}
			}
		})
	}
}
