package proc

import (
	"path/filepath"
	"strings"
	"time"
)

// Process is a living process, as far as the system shows it.
type Process struct {
	ID        int
	Started   time.Time
	Args, Env []string
	// Dir is its working folder, or empty if that is not known.
	Dir string
}

// Running returns the processes of a program, and of its helpers that are named PROGRAM-something.
func Running(program string) (found []Process) {
	for _, k := range processes() {
		if args := argsOf(k.pid); len(args) > 0 && strings.HasPrefix(filepath.Base(args[0])+"-", program+"-") {
			found = append(found, describe(k.pid, args))
		}
	}
	return found
}

func splitAtNuls(text []byte) []string {
	return strings.FieldsFunc(string(text), func(r rune) bool { return r == 0 })
}
