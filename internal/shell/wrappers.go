package shell

import (
	"cmp"
	"slices"
	"strings"
)

// run lists a command and whatever it runs in turn. input is its standard
// input, if the script holds that.
func (w *walker) run(c Command, input *Word) exits {
	w.emit(c)
	if c.Name() == "" || w.err != nil {
		return stay(c.Dirs)
	}
	after := w.follow(c.Name(), c.Args[1:], c.Dirs, input)
	if strings.Contains(c.Args[0].Text, "/") { // a program, even if it is called cd or exit, leaves the shell as it was
		return stay(c.Dirs)
	}
	return after
}

// follow lists what a builtin or a wrapper runs.
func (w *walker) follow(name string, args []Word, in folders, input *Word) exits {
	switch name {
	case "cd", "pushd", "popd":
		return exits{in.enter(w.destination(name, args)), in}
	case "exit":
		return exits{}
	case "eval":
		return w.code(args, in)
	case "command", "builtin":
		options, inner := Syntax{}.Split(args)
		if _, onlyLooks := Find(options, "-v", "-V"); !onlyLooks {
			return w.inner(inner, in, input)
		}
	case "trap":
		if _, operands := (Syntax{}).Split(args); len(operands) > 1 && operands[0].Text != "-" {
			w.code(operands[:1], in)
		}
	case "source", ".":
		w.file(args, in)
	case "sh", "bash", "dash", "zsh", "ksh":
		w.shell(args, in, input)
	case "env":
		w.env(args, in, input)
	case "sudo", "doas":
		_, operands := Syntax{Valued: "CDghpRrTtUu", Long: "user group chdir host prompt"}.Split(args)
		w.assigning(operands, in, input)
	case "xargs":
		w.xargs(args, in)
	case "find":
		w.find(args, in)
	case "timeout":
		_, operands := Syntax{Valued: "ks", Long: "kill-after signal"}.Split(args)
		if len(operands) > 0 && !operands[0].splits {
			operands = operands[1:]
		}
		w.inner(operands, in, input)
	default:
		if syntax, ok := prefixSyntax(name); ok {
			_, inner := syntax.Split(args)
			w.inner(inner, in, input)
		}
	}
	return stay(in)
}

// prefixSyntax knows the programs whose operands are a command.
func prefixSyntax(name string) (Syntax, bool) {
	switch name {
	case "nohup", "setsid":
		return Syntax{}, true
	case "exec":
		return Syntax{Valued: "a"}, true
	case "nice":
		return Syntax{Valued: "n", Long: "adjustment"}, true
	case "stdbuf":
		return Syntax{Valued: "ioe", Long: "input output error"}, true
	case "time":
		return Syntax{Valued: "fo", Long: "format output"}, true
	}
	return Syntax{}, false
}

func (w *walker) inner(args []Word, in folders, input *Word) exits {
	if len(args) == 0 {
		return stay(in)
	}
	return w.run(Command{Args: args, Dirs: in}, input)
}

func (w *walker) destination(name string, args []Word) Word {
	_, operands := Syntax{}.Split(args)
	switch home, certain := w.vars["HOME"]; {
	case name != "popd" && len(operands) == 1 && !strings.ContainsAny(operands[0].Text, "*?["):
		return operands[0]
	case name == "cd" && len(operands) == 0 && certain:
		return Word{Text: home}
	}
	return unreadable
}

// code walks words that a shell reads as a script.
func (w *walker) code(words []Word, in folders) exits {
	texts := make([]string, len(words))
	for i, word := range words {
		if texts[i] = word.Text; word.Dynamic {
			w.emit(Command{Args: []Word{unreadable}, Dirs: in})
			return stay(in.or(folders{""}))
		}
	}
	return w.script(strings.Join(texts, " "), in)
}

// file lists a script that a shell reads as if it were run by its path.
func (w *walker) file(args []Word, in folders) {
	if len(args) == 0 {
		return
	}
	args = slices.Clone(args)
	if !args[0].Dynamic && !strings.Contains(args[0].Text, "/") {
		args[0].Text = "./" + args[0].Text
	}
	w.emit(Command{Args: args, Dirs: in})
}

func (w *walker) shell(args []Word, in folders, input *Word) {
	dashed := slices.Clone(args)
	for i, arg := range args {
		if rest, ok := strings.CutPrefix(arg.Text, "+"); ok { // turns an option off
			dashed[i].Text = "-" + rest
		}
	}
	options, operands := Syntax{Valued: "oO", Long: "rcfile init-file"}.Split(dashed)
	operands = args[len(args)-len(operands):]
	_, inline := Find(options, "-c")
	_, fromInput := Find(options, "-s")
	_, runsNothing := Find(options, "--version", "--help")
	switch {
	case runsNothing:
	case inline && len(operands) > 0:
		w.subshell(operands[0], in)
	case fromInput || len(operands) == 0 || operands[0].Text == "-":
		w.subshell(*cmp.Or(input, &unreadable), in)
	default:
		w.file(operands, in)
	}
}

// subshell walks the script of a new shell, which shares no variable but HOME for certain.
func (w *walker) subshell(script Word, in folders) {
	outer := w.vars
	w.vars = map[string]string{}
	if home, certain := outer["HOME"]; certain {
		w.vars["HOME"] = home
	}
	w.code([]Word{script}, in)
	w.vars = outer
}

func (w *walker) env(args []Word, in folders, input *Word) {
	options, operands := Syntax{Valued: "uCSa", Long: "unset chdir split-string argv0"}.Split(args)
	dirs := in
	for _, option := range options {
		switch {
		case option.Name == "-C" || strings.HasPrefix(option.Name, "--c"):
			dirs = in.enter(option.Value)
		case option.Name == "-S" || strings.HasPrefix(option.Name, "--s"):
			operands = []Word{unreadable}
		}
	}
	if len(operands) > 0 && operands[0].Text == "-" { // another way to write -i
		operands = operands[1:]
	}
	w.assigning(operands, dirs, input)
}

// assigning lists a command that may have NAME=value words before it.
func (w *walker) assigning(operands []Word, in folders, input *Word) {
	c := Command{Dirs: in}
	for len(operands) > 0 && !operands[0].splits && strings.Contains(operands[0].Text, "=") {
		c.Assigns, operands = append(c.Assigns, operands[0]), operands[1:]
	}
	if c.Args = operands; len(operands) > 0 {
		w.run(c, input)
	}
}

func (w *walker) xargs(args []Word, in folders) {
	options, inner := Syntax{
		Valued: "adEILnPs", Attached: "eil",
		Long: "arg-file delimiter max-args max-procs max-chars process-slot-var",
	}.Split(args)
	if len(inner) == 0 {
		return
	}
	inner = slices.Clone(inner)
	marker, replaces := Find(options, "-I", "-i", "--replace")
	for i := range inner {
		if replaces && (marker.Dynamic || strings.Contains(inner[i].Text, cmp.Or(marker.Text, "{}"))) {
			inner[i].Dynamic = true
		}
	}
	if !replaces {
		inner = append(inner, unreadable)
	}
	w.inner(inner, in, nil)
}
