// Package fuzz checks a property of a parser on damaged text, in two ways.
//
// A plain test run tries the seeds and a fixed series of changes to them, so it
// passes or fails the same way each time. Under go test -fuzz, Go's fuzzer
// steers those changes by coverage, and adds its own.
package fuzz

import (
	"cmp"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime/debug"
	"strings"
	"testing"
)

// Corpus is what the texts are made of.
type Corpus struct {
	Seeds []string
	// Words mean something to the parser. Go's fuzzer has no dictionary, and would seldom spell them.
	Words []string
	// Rounds is how many changed texts a plain run tries: 500 unless set.
	Rounds int
}

// Text fails the test with a short text for which property returns an error or panics.
func Text(f *testing.F, c Corpus, property func(text string) error) {
	f.Helper()
	if flag.Lookup("test.fuzz").Value.String() == "" {
		for round := range cmp.Or(c.Rounds, 500) {
			check(f, property, c.change(c.Seeds[round%len(c.Seeds)], uint64(round+1)))
		}
	}
	for _, seed := range c.Seeds {
		f.Add(seed, uint64(0))
	}
	f.Fuzz(func(t *testing.T, text string, dice uint64) { check(t, property, c.change(text, dice)) })
}

func check(t testing.TB, property func(string) error, text string) {
	t.Helper()
	try := func(text string) (err error) {
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("panic: %v\n%s", cause, debug.Stack())
			}
		}()
		return property(text)
	}
	err := try(text)
	if err == nil {
		return
	}
	for size := len(text) / 2; size > 0; size = size * 2 / 3 {
		for at := len(text) - size; at >= 0; at -= size {
			shorter := text[:at] + text[at+size:]
			if still := try(shorter); still != nil {
				text, err = shorter, still
			}
		}
	}
	t.Fatalf("given %q\n%v", text, err)
}

// change makes a few edits that the dice decide, or none for zero.
func (c Corpus) change(text string, dice uint64) string {
	if dice == 0 {
		return text
	}
	random := rand.New(rand.NewPCG(dice, 0))
	for range 1 + random.IntN(4) {
		start, end := part(random, text)
		other := c.Seeds[random.IntN(len(c.Seeds))]
		from, to := part(random, other)
		word := c.Words[random.IntN(len(c.Words))]
		choices := []string{"", word, word + text[start:end], text[start:end] + word, other[from:to] + text[start:end]}
		text = text[:start] + choices[random.IntN(len(choices))] + text[end:]
	}
	return text
}

// part chooses a few bytes of text, or the whole words or lines that they touch.
func part(random *rand.Rand, text string) (start, end int) {
	start = random.IntN(len(text) + 1)
	end = min(start+random.IntN(4), len(text))
	if edges := []string{"", " \n\"|,", "\n"}[random.IntN(3)]; edges != "" {
		start = strings.LastIndexAny(text[:start], edges) + 1
		if more := strings.IndexAny(text[end:], edges); more >= 0 {
			end += more + random.IntN(2)
		}
	}
	return start, end
}
