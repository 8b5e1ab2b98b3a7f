package main

import (
	"fmt"
	"sync"
	"time"
)

const writers, createsEach = 8, 25

// measureWriters counts the tasks that an empty project gains in a second. It has one round, in which a peer is slow.
func measureWriters(b *bench) table {
	var rates []float64
	var lost, refused []int64
	for i, t := range b.contestants(0) {
		acknowledged, took := b.rush(t)
		kept := len(acknowledged)
		if i != bare {
			kept = b.readBack(t, acknowledged)
			lost, refused = append(lost, int64(len(acknowledged)-kept)), append(refused, int64(writers*createsEach-len(acknowledged)))
		}
		rates = append(rates, float64(kept)/took.Seconds())
	}
	rate := func(r float64) string { return fmt.Sprintf("%.1f", r) }
	return append(contest(fmt.Sprintf("%d processes, %d creates each", writers, createsEach)),
		append(cells("kept a second", rate, rates), judge(rates[ours]/max(rates[firstPeer], rates[secondPeer]), 2)...),
		append(cells("acknowledged but lost", whole, lost), "", "none", verdict(lost[ours] == 0)),
		append(cells("refused", whole, refused), "", "", ""),
	)
}

// rush has several processes file tasks at once, and returns the titles of those that were acknowledged.
func (b *bench) rush(t tracker) (acknowledged []string, took time.Duration) {
	var clients []*client
	for range writers {
		c := b.connect(t.command())
		c.tools()
		clients = append(clients, c)
	}
	var mu sync.Mutex
	var filing sync.WaitGroup
	start := time.Now()
	for i, c := range clients {
		filing.Go(func() {
			for n := i * createsEach; n < (i+1)*createsEach; n++ {
				if _, err := c.try(t.create(n)); err == nil {
					mu.Lock()
					acknowledged = append(acknowledged, title(n))
					mu.Unlock()
				}
			}
		})
	}
	filing.Wait()
	took = time.Since(start)
	for _, c := range clients {
		c.close()
	}
	return acknowledged, took
}

// readBack counts the titles that a new process lists.
func (b *bench) readBack(t tracker, titles []string) (kept int) {
	c, list := b.connect(t.command()), t.list(writers*createsEach)
	defer c.close()
	list.listed = 1 // how many there are is the question
	listed := titlesIn(c.do(list).text)
	for _, title := range titles {
		if listed[title] {
			kept++
		}
	}
	return kept
}
