package main

import "fmt"

// measureBytes counts what a model reads to plan, list and finish the same tasks.
func measureBytes(b *bench) table {
	const tasks = 10
	var defined, planned, listed, finished, all, calls, written []int64
	for _, t := range b.contestants(0)[:bare] {
		c := b.connect(t.command())
		read := func(work func()) int64 {
			before := c.read
			work()
			return c.read - before
		}
		// Claude Code sends the model no annotations and no output schemas.
		definitions := int64(len(c.instructions) + len(c.tools().Get("#.{name,description,inputSchema}").Raw))
		defined = append(defined, definitions)
		planned = append(planned, read(func() { t.plan(c, tasks) }))
		listed = append(listed, read(func() { c.do(t.list(tasks)) }))
		finished = append(finished, read(func() {
			for n := range tasks {
				t.finish(c, n)
			}
		}))
		all, calls, written = append(all, definitions+c.read), append(calls, c.calls), append(written, c.written)
	}
	return append(contest(fmt.Sprintf("Bytes, for %d tasks", tasks)),
		lowest("definitions and instructions", whole, noTarget, defined),
		lowest("answers: plan", whole, noTarget, planned),
		lowest("answers: list", whole, noTarget, listed),
		lowest("answers: finish", whole, noTarget, finished),
		lowest("all that the model reads", whole, 1, all),
		lowest("arguments that it writes", whole, noTarget, written),
		lowest("number of calls", whole, noTarget, calls),
	)
}
