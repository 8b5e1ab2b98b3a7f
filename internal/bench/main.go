// Bench measures gaffer beside two other task servers and the floor, and prints
// the results as Markdown. docs/benchmark.md has the method. Run it with
//
//	scripts/bench [-sections start,queue] [-rounds 21] [-page docs/benchmark.md]
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// A section is one table of the report.
type section struct {
	name    string
	measure func(*bench) table
}

func sections() []section {
	return []section{
		{"start", measureStart},
		{"memory", measureMemory},
		{"short", measureCalls(smallQueue, 3)},
		{"long", measureCalls(10_000, 20)},
		{"queue", measureQueue},
		{"writers", measureWriters},
		{"bytes", measureBytes},
		{"dashboard", measureDashboard},
		{"ship", measureShip},
		{"scale", measureScale},
		{"webhook", measureWebhook},
		{"hook", measureHook},
		{"workers", measureWorkers},
		{"shapes", measureShapes},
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
	page := flag.String("page", "", "a Markdown `file` in which to replace the tables, if every section succeeds")
	flag.Parse()
	if settings.rounds < 1 || flag.NArg() > 0 {
		flag.Usage()
		os.Exit(2)
	}

	os.Exit(rig.Main(func() int {
		if err := report(settings, chosen, *page); err != nil {
			fmt.Fprintln(os.Stderr, "bench:", err)
			return 1
		}
		return 0
	}))
}

// report prints each section as it ends. One that fails does not stop the others.
func report(settings settings, chosen []section, page string) (failures error) {
	b := &bench{settings: settings, shared: map[int]gafferTracker{}}
	defer func() { undo(b.lastCleanups) }()
	parts := map[string]string{"machine": fmt.Sprintf("%s. Times are medians of %d.\n", describeMachine(), settings.rounds)}
	for _, s := range chosen {
		parts[s.name] = "To come.\n"
	}
	if _, err := fillPage(page, parts); page != "" && err != nil { // better known now than after the run
		return err
	}
	fmt.Print(parts["machine"])
	for _, s := range chosen {
		start := time.Now()
		result, err := b.run(s)
		if err != nil {
			failures = errors.Join(failures, fmt.Errorf("%s: %w", s.name, err))
			fmt.Fprintf(os.Stderr, "%s failed\n", s.name)
			continue
		}
		parts[s.name] = result.String()
		fmt.Fprintf(os.Stderr, "%s took %s\n", s.name, time.Since(start).Round(time.Second))
		fmt.Print("\n", result)
	}
	if failures != nil || page == "" {
		return failures
	}
	text, err := fillPage(page, parts)
	if err != nil {
		return err
	}
	return os.WriteFile(page, []byte(text), 0o644)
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
