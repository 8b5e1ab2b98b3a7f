// Command racy has a data race.
package main

import "sync"

func main() {
	var count int
	var both sync.WaitGroup
	start := make(chan struct{})
	for range 2 {
		both.Go(func() {
			<-start
			for range 1_000_000 {
				count++
			}
		})
	}
	close(start)
	both.Wait()
}
