package hook

import (
	"path"
	"slices"
	"strings"
	"unicode"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/shell"
)

// guardReserved denies the uses of gaffer's command line that are not an
// agent's, however the script gets to them. Merely printing one is fine.
func (h *hook) guardReserved(c shell.Command, script string) error {
	if len(c.Args) == 0 {
		return nil
	}
	words := make([]string, len(c.Args))
	for i, arg := range c.Args {
		words[i] = arg.Text
	}
	switch name := c.Name(); {
	case isGaffer(c) || name == "" && strings.Contains(script, "gaffer") && len(words) > 1 && reserved(words[1]) != nil:
		return h.guardGaffer(c, script)
	case name == "" || oneOf(name, interpreters) && len(operands(c)) == 0: // its code may be anywhere in the script
		return reservedIn(script)
	case oneOf(name, interpreters):
		return reservedIn(strings.Join(words, " "))
	case name == "claude" && (strings.Contains(script, "/gaffer:") || strings.Contains(script, "gaffer__")):
		return deny("gaffer's slash commands count only when the person types them; ask them to")
	case oneOf(name, readers) || oneOf(name, "git rg"):
		return nil
	}
	return reservedAmong(words) // behind a wrapper that the shell reader does not know
}

func isGaffer(c shell.Command) bool {
	return c.Name() == "gaffer" || strings.Contains(c.Args[0].Text, "/") &&
		slices.ContainsFunc(paths(c.Dirs, c.Args[0]), func(program string) bool { return path.Base(config.Real(program)) == "gaffer" })
}

func (h *hook) guardGaffer(c shell.Command, script string) error {
	given := operands(c)
	if len(given) == 0 {
		return nil
	}
	lock, command := h.conversation.Lock, given[0]
	sheds := strings.Contains(script, "CLAUDE_CODE_SESSION_ID") || strings.Contains(script, "env -")
	switch err := reserved(command.Text); {
	case err != nil:
		return err
	case command.Dynamic:
		return deny("this runs a gaffer command that cannot be known beforehand, and some are only for the person; write it out")
	case command.Text == "call" && sheds && (lock != "" || strings.Contains(script, "run_gate")):
		return deny("gaffer call must know which conversation it serves; run it with the environment as it is")
	case lock != "" && !oneOf(command.Text, "call version help"):
		return deny("gaffer %.40s covers every client, and this conversation is locked to %s; use gaffer's tools, or ask the person to run it", command.Text, lock)
	}
	return nil
}

// reserved denies a subcommand of gaffer that no agent may run.
func reserved(command string) error {
	switch command {
	case "approve", "merge", "open", "connect", "backup", "restore", "export", "offboard", "repair", "rename":
		return deny("gaffer %s is for a person; ask the person to run it in their own terminal", command)
	case "hook":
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
		if err := reserved(words[i]); err != nil && path.Base(words[i-1]) == "gaffer" {
			return err
		}
	}
	return nil
}
