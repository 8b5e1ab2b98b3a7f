package main

import (
	"fmt"
	"regexp"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// Every server gets the same tasks. They count from 0 here, and from 1 in each server's ids.
const (
	description = "Customers ask for this page. Keep it short and link it from the index."
	criterion   = "The page exists"
)

func title(n int) string { return fmt.Sprint("Write page ", n) }

// priority takes the server's own word for the middle one.
func priority(n int, middle string) string {
	return []string{middle, "low", "high", middle, "high", middle, "low"}[n%7]
}

// follows reports whether a seeded task depends on the one before it.
func follows(n int) bool { return n%3 == 2 }

// closed reports whether a seeded task is over.
func closed(n int) bool { return n%10 < 3 }

// openTask returns a seeded task that is not over, from a different stretch of the queue each round.
func (b *bench) openTask(size, round int) int {
	const open, period = 7, 10
	nth := round * (size / period * open) / (b.rounds + 1)
	return nth/open*period + period - open + nth%open
}

// newTask is a task as gaffer's tools take it.
func newTask(n int) rig.Args {
	return rig.Args{"title": title(n), "description": description, "acceptance": []string{criterion}, "priority": priority(n, "normal")}
}

var titlePattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`Write page \d+`) })

func titlesIn(text string) map[string]bool {
	titles := map[string]bool{}
	for _, title := range titlePattern().FindAllString(text, -1) {
		titles[title] = true
	}
	return titles
}
