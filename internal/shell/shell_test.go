package shell_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/shell"
)

// show writes a command as its words with commas between them, a ? before each
// dynamic one, and its folders after an @ unless it runs where the script starts.
func show(c shell.Command) string {
	var words []string
	add := func(prefix string, w shell.Word) {
		if w.Dynamic {
			prefix += "?"
		}
		words = append(words, prefix+w.Text)
	}
	for _, w := range slices.Concat(c.Assigns, c.Args) {
		add("", w)
	}
	for _, r := range c.Redirects {
		add(map[bool]string{true: ">", false: "<"}[r.Writes], r.Target)
	}
	if dirs := strings.Join(c.Dirs, ":"); dirs != "/w" {
		return strings.Join(words, ",") + "@" + dirs
	}
	return strings.Join(words, ",")
}

func TestCommands(t *testing.T) {
	for script, want := range map[string]string{
		`git commit -m "a; b"`:                      `git,commit,-m,a; b`,
		`g\it 'pu'"sh" $'\x41' {a,b}.go *.go`:       `git,push,A,a.go,b.go,*.go`,
		`cat ~/a "$HOME/b" ${HOME}/$c '~' ~bob/d`:   `cat,/h/a,/h/b,?/h/$c,~,?~bob/d`,
		"a $(b) `c` <(d) ${x:-$(e)} $(($(f)))":      `b | c | d | e | f | a,?$(…),?$(…),?$(…),?$(…),?$(…)`,
		"a\nb;c|d&&e&":                              `a | b | c | d | e`,
		`[[ $(a) ]]; case $(b) in $(c)) d;; esac`:   `a | b | c | d`,
		`a >x 2>&1 <y &>>z >&v; { b; } >u`:          `a,>x,<y,>z,>v | >u | b`,
		`a 0<x 1<y 2<z 3<v >/dev/stdout`:            `a,<x,>y,>z,<v,>/dev/stdout`,
		"cat <<E\n$(a)\nE\ncat <<'E'\n$(b)\nE":      `a | cat | cat`,
		`cd s && a`:                                 `cd,s | a@/w/s`,
		`cd s; a`:                                   `cd,s | a@/w/s:/w`,
		`cd s || exit 1; a $PWD`:                    `cd,s | exit,1 | a,/w/s@/w/s`,
		`(cd s); cd t | a; b`:                       `cd,s | cd,t | a | b`,
		`cd $x && a && cd && b`:                     `cd,?$x | a@ | cd@ | b@/h`,
		`if cd s; then a; else b; fi`:               `cd,s | a@/w/s | b`,
		`while a; do cd ..; done`:                   `a@/w: | cd,..@/w:`,
		`for f in x y; do a $f; done; b $f`:         `f=x | a,x | f=y | a,y | b,?$f`,
		`d="x y"; a $d "$d"; read d; b $d`:          `d=x y | a,x,y,x y | read,d | b,?$d`,
		`d=x; while a $d; do d=y; done`:             `d=x | a,?$d | d=y`,
		`d=x; for i in 1; do eval d=y; done; a $d`:  `d=x | i=1 | eval,d=y | d=y | a,?$d`,
		`a && d=x; b $d`:                            `a | d=x | b,?$d`,
		`HOME=$x; a ~/b`:                            `?HOME=$x | a,?~/b`,
		`export A=1 "B=2" C`:                        `A=1,B=2,export`,
		`f() { a; }; cd s && f`:                     `a | cd,s | @/w/s | a@/w/s`,
		`false && f() { a; }; f`:                    `false | a | f`,
		`env -u A -C s B=1 a`:                       `env,-u,A,-C,s,B=1,a | B=1,a@/w/s`,
		`env - B=1 a; sudo -u u B=1 b`:              `env,-,B=1,a | B=1,a | sudo,-u,u,B=1,b | B=1,b`,
		`env -S 'a b'`:                              `env,-S,a b | ?$(…)`,
		`timeout -s KILL 5 nice -n1 a`:              `timeout,-s,KILL,5,nice,-n1,a | nice,-n1,a | a`,
		`xargs -0 -n 1 a; xargs -I % b %.c`:         `xargs,-0,-n,1,a | a,?$(…) | xargs,-I,%,b,%.c | b,?%.c`,
		`find s -exec a {} + -exec {} \;`:           `find,s,-exec,a,{},+,-exec,{},; | a,s/* | ?{}`,
		`bash -euo pipefail -c 'cd s && a'; b`:      `bash,-euo,pipefail,-c,cd s && a | cd,s | a@/w/s | b`,
		"sh <<'E'\na\nE\nb | sh; sh x.sh":           `sh | a | b | sh | ?$(…) | sh,x.sh | ./x.sh`,
		`bash +e x.sh +x`:                           `bash,+e,x.sh,+x | ./x.sh,+x`,
		`eval 'a;' b; trap c EXIT; command -v d`:    `eval,a;,b | a | b | trap,c,EXIT | c | command,-v,d`,
		`/usr/bin/env gaffer approve`:               `/usr/bin/env,gaffer,approve | gaffer,approve`,
		"git commit -m \"$(cat <<'E'\nit's\nE\n)\"": `cat | git,commit,-m,?$(…)`,
	} {
		commands, err := shell.Commands(script, "/w", "/h")
		var shown []string
		for _, c := range commands {
			shown = append(shown, show(c))
		}
		if got := strings.Join(shown, " | "); got != want || err != nil {
			t.Errorf("%s\n got %s, %v\nwant %s", script, got, err, want)
		}
	}
}

func TestGitFindsItsSubcommandAndFolder(t *testing.T) {
	commands, err := shell.Commands(`git -c a=b -C ../x --no-pager push origin`, "/w", "/h")
	if err != nil {
		t.Fatal(err)
	}
	if _, sub := commands[0].Git(); show(sub) != "push,origin@/x" {
		t.Errorf("got %s", show(sub))
	}
}

func TestHostileScriptsAreRefused(t *testing.T) {
	for name, script := range map[string]string{
		"unclosed":  `echo "a`,
		"long":      strings.Repeat("a", 1<<20),
		"nested":    strings.Repeat("$(", 30_000) + strings.Repeat(")", 30_000),
		"wrapped":   strings.Repeat("env ", 40_000) + "a",
		"evaluated": strings.Repeat("eval ", 30_000) + "a",
		"braces":    "a " + strings.Repeat("{a,b}", 60),
		"sequence":  "a {1..999999999999}",
		"folders":   "cd " + strings.Repeat("a/", 2000) + " && b " + strings.Repeat("c ", 20_000),
		"recursive": "f() { f; f; }; f",
		"loops":     strings.Repeat("for a in 1 2 3; do ", 50) + "a" + strings.Repeat("; done", 50),
		"variables": "a=" + strings.Repeat("x", 90_000) + "; b " + strings.Repeat("$a", 50_000),
	} {
		if _, err := shell.Commands(script, "/w", "/h"); err == nil {
			t.Errorf("%s: no error", name)
		}
	}
}
