package main

import (
	"fmt"
	"sync"
	"time"
)

const writers, createsEach, writerRounds = 8, 25, 3

// measureWriters counts the tasks that an empty project gains in a second.
func measureWriters(b *bench) table {
	rates, refused, lost := make([][]int64, bare+1), make([]int64, bare), make([]int64, bare)
	rounds := min(b.rounds, writerRounds)
	for range rounds {
		for i, t := range b.contestants(0) {
			acknowledged, took := b.rush(t)
			kept := len(acknowledged)
			if i != bare {
				kept = b.readBack(t, acknowledged)
				refused[i] += int64(writers*createsEach - len(acknowledged))
				lost[i] += int64(len(acknowledged) - kept)
			}
			rates[i] = append(rates[i], int64(float64(kept)/took.Seconds()))
		}
	}
	var rate []int64
	for _, samples := range rates {
		rate = append(rate, median(samples))
	}
	lead, of := float64(rate[ours])/float64(max(rate[firstPeer], rate[secondPeer])), fmt.Sprint(", of ", rounds*writers*createsEach)
	return append(contest(fmt.Sprintf("%d processes, %d creates each", writers, createsEach)),
		append(cells(fmt.Sprint("kept a second, median of ", rounds), whole, rate), judge(lead, 2)...),
		append(cells("acknowledged but lost"+of, whole, lost), "", "none", verdict(lost[ours] == 0)),
		append(cells("refused"+of, whole, refused), "", "", ""),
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
