package shellpolicy

import (
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/shell"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// ownProgram refuses a program or script from outside the worktree.
func (p Policy) ownProgram(c shell.Command, program shell.Word) error {
	paths, certain := c.Paths(program)
	if !certain {
		return uncertain(program)
	}
	for _, file := range paths {
		if _, inside := below(p.Worktree, file); !inside || mayClimb(file) {
			return fmt.Errorf("%s is outside the worktree; run an installed program by its bare name, or keep the file in the worktree", quote(file))
		}
	}
	return nil
}

func (p Policy) redirects(c shell.Command) error {
	for _, r := range c.Redirects {
		if _, certain := c.Paths(r.Target); (certain || r.Writes) && !shell.IsDevice(r.Target.Text, r.Writes) {
			if err := p.reach(c, "redirect to or from", false, r.Target); err != nil {
				return err
			}
		}
	}
	return nil
}

// reach refuses a path that is not the agent's to change. With removes, the
// worktree and the scratch folders themselves are not.
func (p Policy) reach(c shell.Command, verb string, removes bool, targets ...shell.Word) error {
	for _, target := range targets {
		paths, certain := c.Paths(target)
		if !certain {
			return uncertain(target)
		}
		for _, file := range paths {
			rest, inWorktree := below(p.Worktree, file)
			first, _, _ := strings.Cut(rest, "/")
			switch {
			case !removes && shell.IsDevice(file, true):
			case mayClimb(file), !inWorktree && !p.isScratch(file, removes):
				return fmt.Errorf("you may not %s %s, which is outside the worktree; use a path inside it, and follow a cd with &&", verb, quote(file))
			case removes && inWorktree && rest == "":
				return fmt.Errorf("you may not %s the worktree itself; name the files in it", verb)
			case mayName(strings.ToLower(first), ".git"):
				return fmt.Errorf("you may not %s %s, because .git is gaffer's to look after; name only your own files", verb, quote(file))
			}
		}
	}
	return nil
}

// isScratch leaves out what surrounds a worktree that lies in a scratch folder.
func (p Policy) isScratch(file string, removes bool) bool {
	return slices.ContainsFunc(p.Scratch, func(root string) bool {
		rest, inside := below(root, file)
		toWorktree, holdsWorktree := below(root, p.Worktree)
		first, _, _ := strings.Cut(rest, "/")
		branch, _, _ := strings.Cut(toWorktree, "/")
		return inside && (rest != "" || !removes) && (!holdsWorktree || !mayName(first, branch))
	})
}

func uncertain(target shell.Word) error {
	return fmt.Errorf("where %s leads is known only when the command runs; write the path out, or use find with -delete or -exec", quote(target.Text))
}

func below(root, file string) (rest string, inside bool) {
	rest, inside = strings.CutPrefix(file+"/", path.Clean(root)+"/")
	if !inside {
		return "", false
	}
	return strings.TrimSuffix(rest, "/"), true
}

// mayName reports whether a glob can match name. Only a written dot matches a leading one.
func mayName(glob, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(glob, ".") {
		return false
	}
	matches, _ := path.Match(glob, name)
	return matches || strings.Contains(glob, "[") // the shell's brackets have more forms than Go's
}

// mayClimb reports whether a glob on the way to file can match "..".
func mayClimb(file string) bool {
	return slices.ContainsFunc(strings.Split(path.Dir(file), "/"), func(glob string) bool { return mayName(glob, "..") })
}

func (p Policy) fileCommand(c shell.Command) error {
	args := c.Args[1:]
	switch name := c.Name(); name {
	case "chmod":
		return p.chmod(c)
	case "find":
		if has(c, func(arg string) bool { return arg == "-delete" }) {
			return p.reach(c, "delete in", false, shell.FindRoots(args)...)
		}
		return nil
	case "tee":
		files, _ := operands(shell.Syntax{}, args)
		return p.reach(c, "write", false, files...)
	case "cp", "mv":
		files, options := operands(shell.Syntax{Valued: "tS", Long: "target-directory suffix"}, args)
		destination, named := shell.Find(options, "-t", "--target-directory")
		if !named && len(files) > 0 {
			files, destination = files[:len(files)-1], files[len(files)-1]
		}
		if err := p.reach(c, "write", false, destination); err != nil || name == "cp" {
			return err
		}
		return p.reach(c, "move", true, files...)
	}
	files, _ := operands(shell.Syntax{}, args)
	return p.reach(c, "remove", true, files...)
}

// operands reads the arguments of a program whose options may stand anywhere before "--".
func operands(syntax shell.Syntax, args []shell.Word) (files []shell.Word, options []shell.Option) {
	var last []shell.Word
	if end := slices.IndexFunc(args, func(arg shell.Word) bool { return arg.Text == "--" }); end >= 0 {
		args, last = args[:end], args[end+1:]
	}
	for len(args) > 0 {
		read, rest := syntax.Split(args)
		first := min(1, len(rest))
		options, files, args = append(options, read...), append(files, rest[:first]...), rest[first:]
	}
	return append(files, last...), options
}

// safeMode matches the modes that set no id and let only the owner and group write.
var safeMode = sync.OnceValue(func() *regexp.Regexp {
	const clause = `(?:[ugoa]*-[rwxXst]+|[ugoa]*[+=][rxX]+|[ug]*[+=][rwxX]+)`
	return regexp.MustCompile(`^(?:0?[0-7][0-7][0145]|` + clause + `(?:,` + clause + `)*)$`)
})

func (p Policy) chmod(c shell.Command) error {
	args := slices.DeleteFunc(slices.Clone(c.Args[1:]), func(arg shell.Word) bool { return words.OneOf(arg.Text, "-R -f -v --") })
	if len(args) == 0 {
		return nil
	}
	if !safeMode().MatchString(args[0].Text) {
		return fmt.Errorf("chmod %s is not a plain mode, or opens the file to everyone; use one such as +x, 644 or 755", quote(args[0].Text))
	}
	return p.reach(c, "chmod", false, args[1:]...)
}
