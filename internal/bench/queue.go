package main

import "fmt"

// measureQueue times gaffer's everyday calls at each length of queue.
func measureQueue(b *bench) table {
	const mostGrowth = 2
	var queues []queue
	header := []string{"Call"}
	for _, size := range b.sizes {
		queues = append(queues, b.serve(b.sharedGaffer(size), size))
		header = append(header, fmt.Sprintf("%d tasks", size))
	}
	last := len(queues) - 1
	queues = append(queues, b.serve(b.newFloor(), b.sizes[0]))

	result := table{append(header, "floor", fmt.Sprintf("%d ÷ %d", b.sizes[last], b.sizes[last-1]), "target", "result")}
	for _, op := range b.operations() {
		row, took := []string{op.name}, b.time(op, queues)
		for _, t := range took {
			row = append(row, millis(t))
		}
		result = append(result, append(row,
			ratio(took[last], took[last-1]), fmt.Sprintf("at most %d×", mostGrowth), verdict(took[last] <= mostGrowth*took[last-1])))
	}
	return result
}
