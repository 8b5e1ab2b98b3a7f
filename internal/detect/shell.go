package detect

import (
	"fmt"
	"slices"
	"strings"
)

// quote makes text one word of a shell command.
func quote(text string) string {
	if matches(`^[\w./-]+$`, text) {
		return text
	}
	return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
}

// andThen joins the commands that are not empty.
func andThen(commands ...string) string {
	return strings.Join(slices.DeleteFunc(commands, func(c string) bool { return c == "" }), " && ")
}

// requireTests makes a test command fail unless probe finds a test.
func requireTests(command, probe string) string {
	return andThen(command, mustFind(probe))
}

func mustFind(probe string) string {
	return fmt.Sprintf("{ %s || { echo 'no tests found' >&2; exit 1; }; }", probe)
}

// hide returns a command that makes dir ignore itself, or nothing if the project ignores it.
func hide(f folder, dir string) string {
	if f.ignores(dir) {
		return ""
	}
	return fmt.Sprintf("mkdir -p %s && echo '*' >%[1]s/.gitignore", dir)
}

// discardingLock makes a command remove the lockfile that it writes, unless the project has gained one.
func discardingLock(lockfile, command string) string {
	return fmt.Sprintf("[ -f %s ] || trap 'rm -f %[1]s' EXIT; %s", lockfile, command)
}
