package shell

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Effort is counted in bytes read or produced, and a step costs as much as a short line.
const step = 16

type walker struct {
	commands  []Command
	vars      map[string]string // only those whose value is certain
	functions map[string]*syntax.Stmt
	effort    int
	err       error
}

// exits holds the folders that a statement may leave the shell in.
type exits struct{ succeeded, failed folders }

func stay(in folders) exits { return exits{in, in} }

func (e exits) any() folders { return e.succeeded.or(e.failed) }

// spend reports whether the walk may go on.
func (w *walker) spend(effort int) bool {
	if w.effort -= effort; w.effort < 0 {
		w.err = cmp.Or(w.err, errTooComplex)
	}
	return w.err == nil
}

// emit also charges for the paths that a caller may make of the command.
func (w *walker) emit(c Command) {
	words := len(c.Args) + len(c.Assigns) + len(c.Redirects)
	if w.spend(step + words*(step+len(strings.Join(c.Dirs, " ")))) {
		w.commands = append(w.commands, c)
	}
}

// script walks source code. What it defines holds only to its end.
func (w *walker) script(source string, in folders) exits {
	if !w.spend(len(source) + 64*step) {
		return stay(in)
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		w.err = fmt.Errorf("the command is not valid bash: %w; correct it", err)
		return stay(in)
	}
	outer := w.functions
	w.functions = map[string]*syntax.Stmt{}
	defer func() { w.functions = outer }()
	out := stay(in)
	for _, stmt := range file.Stmts {
		in = reached(out.any(), in)
		w.forget(stmt)
		out = w.stmt(stmt, in)
		w.learn(stmt)
	}
	w.forget(file)
	return out
}

// reached gives folders even to code that seems dead, so that it is listed with some.
func reached(in, otherwise folders) folders {
	if len(in) == 0 {
		return otherwise
	}
	return in
}

func (w *walker) stmts(list []*syntax.Stmt, in folders) exits {
	out := stay(in)
	for _, stmt := range list {
		out = w.stmt(stmt, reached(out.any(), in))
	}
	return out
}

func (w *walker) stmt(stmt *syntax.Stmt, in folders) exits {
	if stmt == nil || !w.spend(step) {
		return stay(in)
	}
	redirects, input := w.redirects(stmt.Redirs, in)
	var out exits
	if call, ok := stmt.Cmd.(*syntax.CallExpr); ok {
		out = w.call(Command{w.words(call.Args, in), w.assigns(call.Assigns, in), redirects, in}, input)
	} else {
		if len(redirects) > 0 {
			w.emit(Command{Redirects: redirects, Dirs: in})
		}
		out = w.compound(stmt.Cmd, in)
	}
	switch {
	case stmt.Background:
		return stay(in)
	case stmt.Negated:
		return exits{out.failed, out.succeeded}
	}
	return out
}

func (w *walker) compound(cmd syntax.Command, in folders) exits {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.BinaryCmd:
		return w.binary(cmd, in)
	case *syntax.Block:
		return w.stmts(cmd.Stmts, in)
	case *syntax.Subshell:
		w.stmts(cmd.Stmts, in)
	case *syntax.TimeClause:
		return w.stmt(cmd.Stmt, in)
	case *syntax.IfClause:
		condition := w.stmts(cmd.Cond, in)
		then, otherwise := w.stmts(cmd.Then, reached(condition.succeeded, in)).any(), condition.failed
		if cmd.Else != nil {
			otherwise = w.compound(cmd.Else, reached(otherwise, in)).any()
		}
		return stay(then.or(otherwise))
	case *syntax.CaseClause:
		w.substitutions(cmd.Word, in)
		for _, item := range cmd.Items {
			w.words(item.Patterns, in)
			in = in.or(w.stmts(item.Stmts, in).any())
		}
	case *syntax.WhileClause:
		return w.repeat(slices.Concat(cmd.Cond, cmd.Do), in)
	case *syntax.ForClause:
		return w.loop(cmd, in)
	case *syntax.DeclClause:
		w.emit(Command{Args: []Word{{Text: cmd.Variant.Value}}, Assigns: w.assigns(slices.Concat(cmd.Assigns, cmd.Args), in), Dirs: in})
	default:
		w.substitutions(cmd, in)
	}
	return stay(in)
}

func (w *walker) binary(cmd *syntax.BinaryCmd, in folders) exits {
	left := w.stmt(cmd.X, in)
	switch cmd.Op {
	case syntax.AndStmt:
		right := w.stmt(cmd.Y, reached(left.succeeded, in))
		return exits{right.succeeded, right.failed.or(left.failed)}
	case syntax.OrStmt:
		right := w.stmt(cmd.Y, reached(left.failed, in))
		return exits{left.succeeded.or(right.succeeded), right.failed}
	}
	w.stmt(cmd.Y, in)
	return stay(in)
}

// loop walks the body once for each item where the items are plain.
func (w *walker) loop(cmd *syntax.ForClause, in folders) exits {
	each, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		w.substitutions(cmd.Loop, in)
		return w.repeat(cmd.Do, in)
	}
	name, items := each.Name.Value, w.words(each.Items, in)
	if len(items) == 0 || len(items) > limit.ShellRounds || cmd.Select {
		items = []Word{{Text: "$" + name, Dynamic: true}}
	}
	outer := w.vars
	defer func() { w.vars = outer }()
	for _, item := range items {
		w.emit(Command{Assigns: []Word{{Text: name + "=" + item.Text, Dynamic: item.Dynamic}}, Dirs: in})
		w.vars = maps.Clone(outer)
		w.set(name, item)
		w.forget(&syntax.Block{Stmts: cmd.Do})
		in = w.repeat(cmd.Do, in).any()
		maps.DeleteFunc(outer, func(name, value string) bool { return w.vars[name] != value }) // eval may have set it
	}
	return stay(in)
}

// repeat walks a body that may run any number of times. If it moves, nobody
// can say where its next round starts.
func (w *walker) repeat(body []*syntax.Stmt, in folders) exits {
	first := len(w.commands)
	out := in.or(w.stmts(body, in).any())
	if len(out) == len(in) || !w.spend(step*(len(w.commands)-first)) {
		return stay(in)
	}
	for i := first; i < len(w.commands); i++ {
		w.commands[i].Dirs = folders(w.commands[i].Dirs).or(folders{""})
	}
	return stay(out.or(folders{""}))
}

// substitutions walks the commands inside a node. None of them moves the shell.
func (w *walker) substitutions(node syntax.Node, in folders) {
	syntax.Walk(node, func(node syntax.Node) bool {
		if stmt, ok := node.(*syntax.Stmt); ok {
			w.stmt(stmt, in)
			return false
		}
		return w.spend(1)
	})
}

// call lists a simple command, or the body of the function that it calls.
func (w *walker) call(c Command, input *Word) exits {
	if c.Name() == "" || w.functions[c.Args[0].Text] == nil {
		return w.run(c, input)
	}
	body := w.functions[c.Args[0].Text]
	c.Args = nil
	w.emit(c)
	w.spend(64 * step)
	w.forget(body)
	return w.stmt(body, c.Dirs)
}
