package shell

import (
	"slices"
	"strings"
)

// FindRoots returns the folders that a find command with these arguments searches.
func FindRoots(args []Word) []Word {
	for len(args) > 0 && slices.Contains([]string{"-H", "-L", "-P", "--"}, args[0].Text) {
		args = args[1:]
	}
	end := slices.IndexFunc(args, func(arg Word) bool { return strings.IndexAny(arg.Text, "-(!") == 0 })
	if end >= 0 {
		args = args[:end]
	}
	if len(args) == 0 {
		return []Word{{Text: "."}}
	}
	return args
}

// find lists each action with {} standing for a glob under each root.
func (w *walker) find(args []Word, in folders) {
	roots := FindRoots(args)
	for i := 0; i < len(args) && w.err == nil; i++ {
		switch arg := args[i]; {
		case arg.splits, arg.Text == ";", arg.Text == "+": // a dynamic word may have begun an action
			w.inner([]Word{unreadable}, in, nil)
		case slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, arg.Text):
			var action []Word
			for i++; i < len(args) && args[i].Text != ";" && (args[i].Text != "+" || args[i-1].Text != "{}"); i++ {
				if word := args[i]; word.Text != "{}" || len(action) == 0 {
					word.Dynamic = word.Dynamic || strings.Contains(word.Text, "{}")
					action = append(action, word)
				} else if w.spend(step * len(roots)) {
					for _, root := range roots {
						action = append(action, Word{Text: root.Text + "/*", Dynamic: root.Dynamic})
					}
				}
			}
			if strings.HasSuffix(arg.Text, "dir") {
				w.inner(action, in.or(folders{""}), nil)
			} else {
				w.inner(action, in, nil)
			}
		}
	}
}
