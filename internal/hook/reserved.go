package hook

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// ForPeople returns the command that the arguments of gaffer begin with, if only a person may run it.
// The command line and the hook both refuse these to an agent.
func ForPeople(arguments []string) string {
	for _, command := range [][]string{
		{"approve"}, {"merge"}, {"open"}, {"connect"}, {"backup"}, {"restore"}, {"export"}, {"offboard"}, {"repair"}, {"rename"},
		{"time", "add"}, {"time", "remove"}, {"linear", "route"},
	} {
		if len(arguments) >= len(command) && slices.Equal(arguments[:len(command)], command) {
			return strings.Join(command, " ")
		}
	}
	return ""
}

// guardReserved denies the uses of gaffer's command line that are not an
// agent's, however the script gets to them. Merely printing one is fine.
func (h *hook) guardReserved(c shell.Command, script string) error {
	if len(c.Args) == 0 {
		return nil
	}
	line := texts(c.Args)
	switch name := c.Name(); {
	case isGaffer(c) || name == "" && strings.Contains(script, "gaffer") && reserved(line[1:]) != nil:
		return h.guardGaffer(c, script)
	case name == "" || words.OneOf(name, interpreters) && len(operands(c)) == 0: // its code may be anywhere in the script
		return reservedIn(script)
	case words.OneOf(name, interpreters):
		return reservedIn(strings.Join(line, " "))
	case name == "claude" && (strings.Contains(script, "/gaffer:") || strings.Contains(script, "gaffer__")):
		return deny("gaffer's slash commands count only when the person types them; ask them to")
	case words.OneOf(name, readers) || words.OneOf(name, "git rg"):
		return nil
	}
	return reservedAmong(line) // behind a wrapper that the shell reader does not know
}

func isGaffer(c shell.Command) bool {
	return c.Name() == "gaffer" || strings.Contains(c.Args[0].Text, "/") &&
		slices.ContainsFunc(paths(c.Dirs, c.Args[0]), func(program string) bool { return path.Base(disk.Real(program)) == "gaffer" })
}

func (h *hook) guardGaffer(c shell.Command, script string) error {
	given := operands(c)
	if len(given) == 0 {
		return nil
	}
	lock, command := h.conversation.Lock, given[0]
	sheds := strings.Contains(script, "CLAUDE_CODE_SESSION_ID") || strings.Contains(script, "env -")
	switch err := reserved(texts(given)); {
	case err != nil:
		return err
	case command.Dynamic:
		return deny("this runs a gaffer command that cannot be known beforehand, and some are only for the person; write it out")
	case command.Text == "call" && sheds && (lock != "" || strings.Contains(script, "run_gate")):
		return deny("gaffer call must know which conversation it serves; run it with the environment as it is")
	case lock != "" && !words.OneOf(command.Text, "call version help"):
		return deny("gaffer %.40s covers every client, and this conversation is locked to %s; use gaffer's tools, or ask the person to run it", command.Text, lock)
	}
	return nil
}

// reserved denies the arguments of gaffer that no agent may give.
func reserved(arguments []string) error {
	if command := ForPeople(arguments); command != "" {
		return deny("gaffer %s is for a person; ask the person to run it in their own terminal", command)
	}
	if len(arguments) > 0 && arguments[0] == "hook" {
		return deny("gaffer hook speaks for Claude Code and the person, so an agent does not run it; ask the person for what you need")
	}
	return nil
}

// reservedIn looks through code that cannot be followed.
func reservedIn(code string) error {
	return reservedAmong(strings.FieldsFunc(code, func(r rune) bool { return !unicode.IsLetter(r) && r != '-' }))
}

func reservedAmong(words []string) error {
	for i := 1; i < len(words); i++ {
		if err := reserved(words[i:]); err != nil && path.Base(words[i-1]) == "gaffer" {
			return err
		}
	}
	return nil
}

func texts(words []shell.Word) []string {
	all := make([]string, len(words))
	for i, word := range words {
		all[i] = word.Text
	}
	return all
}
