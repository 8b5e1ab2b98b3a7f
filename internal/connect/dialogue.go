package connect

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/term"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// Dialogue asks a person at a terminal. With none, secrets are the lines of the
// input, in the order in which a person is asked, and no other question is put.
type Dialogue struct {
	in       io.Reader
	fd       int
	out      io.Writer
	terminal *term.Terminal
	// lines are those of the input that are left, or nil before it is read.
	lines []string
}

// NewDialogue returns a dialogue that asks on prompts, and tells on out. It waits for no answer once ctx has ended.
func NewDialogue(ctx context.Context, in *os.File, out, prompts io.Writer) *Dialogue {
	d := &Dialogue{in: proc.Interruptible(ctx, in), fd: int(in.Fd()), out: out}
	if term.IsTerminal(d.fd) {
		d.terminal = term.NewTerminal(struct {
			io.Reader
			io.Writer
		}{d.in, prompts}, "")
	}
	return d
}

func (d *Dialogue) say(format string, args ...any) {
	fmt.Fprintln(d.out, words.Printable(fmt.Sprintf(format, args...)))
}

// read takes a line from the terminal, whose own echo is off before the prompt appears.
func (d *Dialogue) read(prompt string, hidden bool) (line string, err error) {
	before, err := term.MakeRaw(d.fd)
	if err != nil {
		return "", err
	}
	defer func() { err = cmp.Or(err, term.Restore(d.fd, before)) }()
	if width, height, _ := term.GetSize(d.fd); width > 0 {
		_ = d.terminal.SetSize(width, height) // the next write meets the same error
	}
	if d.terminal.SetPrompt(prompt + ": "); hidden {
		line, err = d.terminal.ReadPassword(prompt + ": ")
	} else {
		line, err = d.terminal.ReadLine()
	}
	if errors.Is(err, io.EOF) { // Ctrl-C or Ctrl-D
		err = errors.New("cancelled")
	}
	return strings.TrimSpace(line), err
}

// ask returns what a flag gave, or else what the person answers.
func (d *Dialogue) ask(question, given string) (string, error) {
	if given != "" || d.terminal == nil {
		return strings.TrimSpace(given), nil
	}
	return d.read(question, false)
}

// secret returns the next secret, which is never shown. It may be empty.
func (d *Dialogue) secret(what string) (typed string, err error) {
	if d.terminal != nil {
		typed, err = d.read(what, true)
	} else {
		typed, err = d.nextLine()
	}
	if strings.ContainsFunc(typed, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("the secret holds a character that is not plain ASCII; copy it again, with nothing around it")
	}
	return typed, err
}

func (d *Dialogue) nextLine() (string, error) {
	if d.lines == nil {
		raw, err := io.ReadAll(io.LimitReader(d.in, limit.Note+1))
		if len(raw) > limit.Note {
			err = errors.New("it is far longer than a token; give one secret a line")
		}
		text, problem := workspace.Text(raw)
		if err = cmp.Or(err, problem); err != nil {
			return "", fmt.Errorf("cannot read standard input: %w", err)
		}
		d.lines = strings.Split(text, "\n")
	}
	if len(d.lines) == 0 {
		return "", nil
	}
	line := d.lines[0]
	d.lines = d.lines[1:]
	return strings.TrimSpace(line), nil
}

// option is a team, a repository or a channel.
type option struct{ id, name, note string }

func (o option) String() string { return o.name }

func find(options []option, typed string) int {
	return slices.IndexFunc(options, func(o option) bool {
		return o.id == typed || strings.EqualFold(strings.TrimPrefix(o.name, "#"), strings.TrimPrefix(typed, "#"))
	})
}

// pick returns the option that a flag names, or else the person's choice. It is zero if there is neither.
func (d *Dialogue) pick(thing, given string, options []option) (option, error) {
	if given = strings.TrimSpace(given); given != "" {
		if i := find(options, given); i >= 0 {
			return options[i], nil
		}
		return option{}, fmt.Errorf("the token has no access to that %s; give it access, or choose one of: %s", thing, cmp.Or(words.Join(options), "(none)"))
	}
	if d.terminal == nil || len(options) == 0 {
		return option{}, nil
	}
	for i, o := range options {
		fmt.Fprintln(d.terminal, words.Printable(fmt.Sprintf("%3d  %s  %s", i+1, o.name, o.note)))
	}
	for question := "Which " + thing + ", by number or name (Enter skips)"; ; question = "That is not in the list; which " + thing {
		typed, err := d.read(question, false)
		if typed == "" || err != nil {
			return option{}, err
		}
		if n, _ := strconv.Atoi(typed); n >= 1 && n <= len(options) {
			return options[n-1], nil
		} else if i := find(options, typed); i >= 0 {
			return options[i], nil
		}
	}
}
