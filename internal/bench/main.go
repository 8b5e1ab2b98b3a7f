// Bench measures gaffer beside the floor, an empty MCP server that makes one
// synced SQLite insert, and prints the results as Markdown:
//
//	go run ./internal/bench [-sections start,queue] [-sizes 100,1000] [-rounds 21]
//
// One client drives both programs over stdio, taking turns, and each figure is
// a median. Scratch homes go under TMPDIR, so that disk sets the cost of a sync.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// A section is one table of the report, measured by the file of the same name.
type section struct {
	name    string
	measure func(*bench) table
}

func sections() []section {
	return []section{
		{"start", measureStart},
		{"memory", measureMemory},
		{"queue", measureQueue},
		{"dashboard", measureDashboard},
		{"ship", measureShip},
		{"scale", measureScale},
		{"webhook", measureWebhook},
		{"hook", measureHook},
		{"workers", measureWorkers},
	}
}

func main() {
	chosen := sections()
	settings := settings{sizes: []int{100, 1_000, 100_000}, files: []int{20_000, 200_000}}
	flag.IntVar(&settings.rounds, "rounds", 51, "samples behind each time")
	flag.Func("sizes", "queue `lengths`, with commas; the last two are compared (default 100,1000,100000)", func(list string) (err error) {
		settings.sizes, err = parseSizes(list)
		return err
	})
	flag.Func("files", "`numbers` of files in the large repositories, with commas (default 20000,200000)", func(list string) (err error) {
		settings.files, err = parseSizes(list)
		return err
	})
	flag.Func("sections", "`names` to run, with commas, from "+sectionNames()+" (default all)", func(list string) (err error) {
		chosen, err = parseSections(list)
		return err
	})
	flag.Parse()
	if settings.rounds < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	os.Exit(rig.Main(func() int {
		fmt.Printf("%s. Times are medians of %d.\n", describeMachine(), settings.rounds)
		for _, s := range chosen {
			result, err := s.run(settings)
			if err != nil {
				fmt.Fprintf(os.Stderr, "bench: %s: %v\n", s.name, err)
				return 1
			}
			fmt.Print("\n", result)
		}
		return 0
	}))
}

func parseSizes(list string) ([]int, error) {
	var sizes []int
	for item := range strings.SplitSeq(list, ",") {
		size, err := strconv.Atoi(strings.TrimSpace(item))
		if err != nil || size < 10 {
			return nil, fmt.Errorf("%q is not a number of 10 or more", item)
		}
		sizes = append(sizes, size)
	}
	if len(sizes) < 2 {
		return nil, errors.New("give at least two sizes to compare")
	}
	slices.Sort(sizes)
	return sizes, nil
}

func parseSections(list string) ([]section, error) {
	var chosen []section
	all := sections()
	for name := range strings.SplitSeq(list, ",") {
		i := slices.IndexFunc(all, func(s section) bool { return s.name == strings.TrimSpace(name) })
		if i < 0 {
			return nil, fmt.Errorf("no section is named %q; choose from %s", name, sectionNames())
		}
		chosen = append(chosen, all[i])
	}
	return chosen, nil
}

func sectionNames() string {
	var names []string
	for _, s := range sections() {
		names = append(names, s.name)
	}
	return strings.Join(names, ", ")
}
