package shell_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
	"github.com/gaffer-mcp/gaffer/internal/shell"
)

func scripts() fuzz.Corpus {
	return fuzz.Corpus{
		Seeds: []string{
			`cd s && git -C .. commit -m "a; $(b)" >x 2>&1 || exit 1`, `for f in x {y,z}; do a "$f" ~/b; done`, `d="x y"; export A=1 $d; a ${d} ${x:-$(e)}`,
			"f() { cat <<E\n$(a) $HOME\nE\n}; f", `env -C s B=1 timeout 5 bash -c 'a | xargs -I % b %'`, `find s -exec a {} + ; eval 'a;' b; trap c EXIT`,
			`if a; then b; elif c; then d; fi; case $x in a) b;; esac; while a; do cd ..; done`, `a=(b $(c)); ((d=1)); [[ -n $(e) ]]; a $'\x41' <(b) <<< c`,
		},
		Words: strings.Split("\n, ,;,&,&&,|,(,),{,},$,$(,${,`,',\",\\,<,>,<<,=,+=,~,*,[,],!,#,-,--,:,\"\",$d,$@,declare ,local ,unset ,coproc ,time ,function ,sh ,eval ,env ,git ,cd ", ","),
	}
}

// Handing a script to another shell hides none of its commands, and each command has a place to run.
func FuzzCommands(f *testing.F) {
	shown := func(script string) (lines []string, err error) {
		commands, err := shell.Commands(script, "/w", "/h")
		for _, c := range commands {
			if lines = append(lines, show(c)); len(c.Dirs) == 0 {
				panic("no folder for " + show(c))
			}
			if c.Name() == "git" {
				c.Git()
			}
		}
		return lines, err
	}
	fuzz.Text(f, scripts(), func(script string) error {
		want, refusal := shown(script)
		if refusal != nil || strings.Contains(script, "\x00") {
			return nil //nolint:nilerr // a refused script has no commands to compare
		}
		got, err := shown(shell.Line("sh", "-c", "--", script))
		if err == nil && !slices.Equal(got[1:], want) {
			return fmt.Errorf("alone it runs %q, and under sh -c %q", want, got[1:])
		}
		return nil
	})
}

// A line made for pasting is one command with the same words.
func FuzzLine(f *testing.F) {
	fuzz.Text(f, scripts(), func(text string) error {
		words := append([]string{"gaffer"}, strings.SplitN(strings.ReplaceAll(text, "\x00", ""), " ", 8)...)
		commands, err := shell.Commands(shell.Line(words...), "/w", "/h")
		if err != nil || len(commands) != 1 {
			return fmt.Errorf("%s is %d commands: %w", shell.Line(words...), len(commands), err)
		}
		if !slices.EqualFunc(commands[0].Args, words, func(got shell.Word, want string) bool { return got == shell.Word{Text: want} }) {
			return fmt.Errorf("%s is read as %s", shell.Line(words...), show(commands[0]))
		}
		return nil
	})
}
