package shell

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// unreadable stands for text that only running the script would tell.
var unreadable = Word{Text: "$(…)", Dynamic: true, splits: true}

// words expands arguments, and walks the commands that they substitute.
func (w *walker) words(words []*syntax.Word, in folders) (fields []Word) {
	for _, word := range words {
		masked, field := w.mask(word, in)
		for text, err := range expand.FieldsSeq(w.expansion(in), masked) {
			if err != nil {
				w.spend(limit.ShellEffort) // with the rest masked, only braces can fail, by their number
			}
			if !w.spend(step + len(text)) {
				return nil
			}
			field.Text = text
			fields = append(fields, field)
		}
	}
	return fields
}

// text expands a word that the shell does not split.
func (w *walker) text(word *syntax.Word, in folders, how func(*expand.Config, *syntax.Word) (string, error)) Word {
	if word == nil {
		return Word{}
	}
	masked, result := w.mask(word, in)
	text, err := how(w.expansion(in), masked)
	if err != nil || !w.spend(len(text)) {
		return unreadable
	}
	return Word{Text: text, Dynamic: result.Dynamic}
}

func (w *walker) expansion(in folders) *expand.Config {
	return &expand.Config{Env: expand.FuncEnviron(func(name string) string {
		value, _ := w.lookup(name, in)
		return value
	})}
}

func (w *walker) lookup(name string, in folders) (value string, certain bool) {
	if name == "PWD" && len(in) == 1 {
		return in[0], in[0] != ""
	}
	value, certain = w.vars[name]
	return value, certain
}

// mask replaces each part of a word that cannot be known with plain text.
func (w *walker) mask(word *syntax.Word, in folders) (masked *syntax.Word, kind Word) {
	w.substitutions(word, in)
	parts := w.maskParts(word.Parts, in, false, &kind)
	if w.err != nil {
		return &syntax.Word{}, kind
	}
	if first, ok := parts[0].(*syntax.Lit); ok && strings.HasPrefix(first.Value, "~") {
		user, _, _ := strings.Cut(first.Value[1:], "/")
		if _, certain := w.vars["HOME"]; !certain || user != "" {
			parts[0], kind.Dynamic = &syntax.SglQuoted{Value: first.Value}, true
		}
	}
	return &syntax.Word{Parts: parts}, kind
}

func (w *walker) maskParts(parts []syntax.WordPart, in folders, quoted bool, kind *Word) []syntax.WordPart {
	parts = slices.Clone(parts)
	for i, part := range parts {
		shown := unreadable.Text
		switch part := part.(type) {
		case *syntax.Lit, *syntax.SglQuoted:
			continue
		case *syntax.DblQuoted:
			parts[i] = &syntax.DblQuoted{Parts: w.maskParts(part.Parts, in, true, kind)}
			continue
		case *syntax.ParamExp:
			if name, ok := plainVariable(part); ok {
				if value, certain := w.lookup(name, in); certain && w.spend(len(value)) {
					continue
				}
				shown = "$" + name
			}
		}
		parts[i] = &syntax.Lit{Value: shown}
		kind.Dynamic = true
		kind.splits = kind.splits || !quoted || shown == "$@"
	}
	return parts
}

// plainVariable recognises $name and ${name}.
func plainVariable(p *syntax.ParamExp) (name string, ok bool) {
	if p.Param == nil || p.Excl || p.Length || p.Index != nil || p.Slice != nil || p.Repl != nil || p.Exp != nil {
		return "", false
	}
	return p.Param.Value, true
}

func (w *walker) assigns(assigns []*syntax.Assign, in folders) (words []Word) {
	for _, assign := range assigns {
		switch {
		case assign.Name == nil: // an option or a quoted argument of export and its kin
			words = append(words, slices.DeleteFunc(w.words([]*syntax.Word{assign.Value}, in), func(word Word) bool {
				return !word.Dynamic && !strings.Contains(word.Text, "=")
			})...)
		case assign.Array != nil || assign.Index != nil:
			w.substitutions(assign, in)
			words = append(words, Word{Text: assign.Name.Value + "=" + unreadable.Text, Dynamic: true})
		case !assign.Naked:
			name, value := assign.Name.Value, w.text(assign.Value, in, expand.AssignValue)
			if assign.Append {
				value = Word{Text: "$" + name + value.Text, Dynamic: true}
			}
			words = append(words, Word{Text: name + "=" + value.Text, Dynamic: value.Dynamic})
		}
	}
	return words
}

// redirects returns the files that a statement opens, and its input if the script holds it.
func (w *walker) redirects(list []*syntax.Redirect, in folders) (files []Redirect, input *Word) {
	for _, r := range list {
		isInput := r.N == nil || r.N.Value == "0"
		switch r.Op {
		case syntax.Hdoc, syntax.DashHdoc, syntax.WordHdoc:
			if text := w.document(r, in); isInput {
				input = &text
			}
			continue
		case syntax.RdrIn, syntax.RdrInOut, syntax.DplIn:
			if isInput {
				input = nil
			}
		}
		_, isPipe := r.Word.Parts[0].(*syntax.ProcSubst)
		for _, target := range w.words([]*syntax.Word{r.Word}, in) {
			isDescriptor := (r.Op == syntax.DplIn || r.Op == syntax.DplOut) && strings.Trim(target.Text, "0123456789-") == ""
			if !isPipe && !isDescriptor {
				files = append(files, Redirect{target, mayWrite(r)})
			}
		}
	}
	return files, input
}

// mayWrite also counts a file that is opened for reading as standard
// output or error, since /dev/stdout or /dev/stderr opens it again for writing.
func mayWrite(r *syntax.Redirect) bool {
	isOutput := r.N != nil && slices.Contains([]string{"1", "2"}, strings.TrimLeft(r.N.Value, "0"))
	return isOutput || r.Op != syntax.RdrIn && r.Op != syntax.DplIn
}

func (w *walker) document(r *syntax.Redirect, in folders) Word {
	delimiter := r.Word.Lit()
	switch {
	case r.Op == syntax.WordHdoc:
		return w.text(r.Word, in, expand.Literal)
	case r.Hdoc != nil && (delimiter == "" || strings.Contains(delimiter, `\`)): // quoted, so nothing expands
		return Word{Text: r.Hdoc.Lit()}
	}
	return w.text(r.Hdoc, in, expand.Document)
}
