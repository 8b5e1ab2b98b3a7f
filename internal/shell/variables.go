package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// learn notes the variable or function that a statement defines. It is only
// for the statements of a script itself, which are certain to run.
func (w *walker) learn(stmt *syntax.Stmt) {
	if stmt.Background || w.err != nil {
		return
	}
	switch cmd := stmt.Cmd.(type) {
	case *syntax.FuncDecl:
		if cmd.Name != nil {
			w.functions[cmd.Name.Value] = cmd.Body
		}
	case *syntax.CallExpr:
		if len(cmd.Args) > 0 {
			return
		}
		for _, assign := range w.commands[len(w.commands)-1].Assigns {
			name, value, _ := strings.Cut(assign.Text, "=")
			w.set(name, Word{Text: value, Dynamic: assign.Dynamic})
		}
	}
}

func (w *walker) set(name string, value Word) {
	delete(w.vars, name)
	if !value.Dynamic && len(w.vars) < limit.ShellVariables {
		w.vars[name] = value.Text
	}
}

// forget drops what is known of each variable and function that node may change.
func (w *walker) forget(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.Assign:
			if node.Name != nil {
				delete(w.vars, node.Name.Value)
			} else {
				w.forgetNamed(node.Value)
			}
		case *syntax.WordIter:
			delete(w.vars, node.Name.Value)
		case *syntax.ParamExp:
			if node.Exp != nil && (node.Exp.Op == syntax.AssignUnset || node.Exp.Op == syntax.AssignUnsetOrNull) {
				w.forgetNamed(node)
			}
		case *syntax.FuncDecl:
			if node.Name != nil {
				delete(w.functions, node.Name.Value)
			}
		case *syntax.CallExpr:
			if setsByName(node.Args) {
				for _, arg := range node.Args {
					w.forgetNamed(arg)
				}
			}
		}
		return w.spend(1)
	})
}

func setsByName(args []*syntax.Word) bool {
	setters := []string{"read", "readarray", "mapfile", "getopts", "unset", "env", "command", "builtin"}
	return len(args) > 1 && (slices.Contains(setters, args[0].Lit()) || args[0].Lit() == "printf" && args[1].Lit() == "-v")
}

// forgetNamed drops each name that is written out in node.
func (w *walker) forgetNamed(node syntax.Node) {
	syntax.Walk(node, func(node syntax.Node) bool {
		var text string
		switch node := node.(type) {
		case *syntax.Lit:
			text = node.Value
		case *syntax.SglQuoted:
			text = node.Value
		}
		name, _, _ := strings.Cut(text, "=")
		delete(w.vars, name)
		delete(w.functions, name)
		return w.spend(1)
	})
}
