package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"

	"github.com/gaffer-mcp/gaffer/internal/proc"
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

// input is standard input, for which a signal ends the wait.
func input(command *cobra.Command) io.Reader {
	return proc.Interruptible(command.Context(), command.InOrStdin())
}

// asker puts questions to the person, or takes --yes for every answer.
type asker struct {
	command *cobra.Command
	yes     bool
	answers *bufio.Reader
}

func newAsker(command *cobra.Command, yes bool) asker {
	return asker{command, yes, bufio.NewReader(input(command))}
}

// ready fails if no question could be answered. The error begins with what is left undone.
func (a asker) ready(undone string) error {
	if a.yes || term.IsTerminal(int(os.Stdin.Fd())) {
		return nil
	}
	return fmt.Errorf("%s, because there is no terminal to ask on; run this in one, or add --yes", undone)
}

// confirm takes the end of the input for a no.
func (a asker) confirm(question string) (yes bool, err error) {
	if a.yes {
		return true, nil
	}
	a.command.PrintErr(question, " [y/N] ")
	answer, err := a.answers.ReadString('\n')
	if err != nil && !errors.Is(err, io.EOF) {
		a.command.PrintErrln()
		return false, fmt.Errorf("no answer was given: %w", err)
	}
	return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(answer))), nil
}
