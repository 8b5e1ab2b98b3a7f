package main

import (
	"bufio"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// say prints a line that may hold other people's text.
func say(command *cobra.Command, format string, args ...any) {
	fmt.Fprintln(command.OutOrStdout(), words.Printable(fmt.Sprintf(format, args...)))
}

// complain prints an error, which may hold other people's text too.
func complain(command *cobra.Command, err error) {
	command.PrintErrln("gaffer:", words.Printable(err.Error()))
}

// sayList prints lines under a heading, if there are any.
func sayList(command *cobra.Command, heading string, lines []string) {
	if len(lines) > 0 {
		say(command, "\n%s:\n  %s", heading, strings.Join(lines, "\n  "))
	}
}

// asker puts questions to the person, or takes --yes for every answer.
type asker struct {
	command *cobra.Command
	yes     bool
	answers *bufio.Reader
}

func newAsker(command *cobra.Command, yes bool) asker {
	return asker{command, yes, bufio.NewReader(command.InOrStdin())}
}

// ready fails if no question could be answered. The error begins with what is left undone.
func (a asker) ready(undone string) error {
	if a.yes || term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return fmt.Errorf("%s, because there is no terminal to ask on; run this in one, or add --yes", undone)
}

func (a asker) confirm(question string) bool {
	if a.yes {
		return true
	}
	a.command.PrintErr(question, " [y/N] ")
	signal.Reset(os.Interrupt)              // there is nothing to wind down while waiting for a key
	answer, _ := a.answers.ReadString('\n') // the end of input is a no
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer)))
}
