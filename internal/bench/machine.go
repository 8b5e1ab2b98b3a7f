package main

import (
	"cmp"
	"fmt"
	"os"
	"runtime"
	"strings"
)

func describeMachine() string {
	return fmt.Sprintf("%s, %d cores, %s/%s, %s",
		cmp.Or(procField("/proc/cpuinfo", "model name"), "Unnamed processor"),
		runtime.NumCPU(), runtime.GOOS, runtime.GOARCH, runtime.Version())
}

// procField returns the value of a "name: value" line in one of Linux's /proc
// files, or "" where there is none.
func procField(file, name string) string {
	text, err := os.ReadFile(file)
	if err != nil {
		return ""
	}
	for line := range strings.Lines(string(text)) {
		if key, value, _ := strings.Cut(line, ":"); strings.TrimSpace(key) == name {
			return strings.TrimSpace(value)
		}
	}
	return ""
}
