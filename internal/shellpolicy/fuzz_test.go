package shellpolicy_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/interp"
	"mvdan.cc/sh/v3/syntax"

	"github.com/gaffer-mcp/gaffer/internal/rig/fuzz"
)

// What the policy allows does nothing that it forbids when an interpreter follows it.
func FuzzAllowedScriptsDoNoHarm(f *testing.F) {
	fuzz.Text(f, fuzz.Corpus{
		Seeds: []string{
			"x=ls\n$x a", "d=a\nrm -r $d\nls > $d", "cd a && rm ../b\nls", "f() { ls; }\nf\nrm b", "for d in a b; do\nrm $d\ndone", "x=status\ngit $x",
			"d=a/b\ncd $d && ls > ../c", "x=ls\nif true; then\nls\nfi\neval $x", "whoami() { ls; }\nwhoami", "d=a\nf() { ls; }\nf\nrm \"$d\"", "rm $PWD/a",
		},
		Words: []string{
			"\n", " ", ";", " && ", " || ", "! ", "'", `"`, `\`, "$", "/", "..", "/etc", "~", "whoami", "push", "$x", "$d", "$(ls)", "{a,..}", "cd ..\n", "cd a\n", "f\n",
			"x=whoami\n", "d=/etc\n", "x+=a\n", "x[0]=whoami\n", "PWD=/etc\n", "IFS=a\n", "unset d\n", "unset -f whoami\n", "read d <<< /etc\n", "printf -v x whoami\n",
			"((d=7))\n", ": ${d:=/etc}\n", "declare -n x=d\n", "f() { cd ..; }\n", "f() { d=/etc; }\n", "for d in /etc; do :; done\n", "trap 'cd ..' ERR\n", "false\n",
			"eval ", "command ", "builtin ", "export ", "local ", "readonly ", "return\n", "break\n", "exit\n", "pushd a\n", "popd\n",
		},
		Rounds: 3000,
	}, func(script string) error {
		if allowed := policy().Check(script, "/src/app") == nil; !allowed {
			return nil
		}
		return harmOf(script)
	})
}

// harmOf follows a script in a world of empty folders, where no program starts and each file is empty.
func harmOf(script string) error {
	var mu sync.Mutex
	var harms []error
	harm := func(what string, args ...string) {
		mu.Lock()
		defer mu.Unlock()
		harms = append(harms, fmt.Errorf("it is allowed, and %s %q", what, args))
	}
	change := func(ctx context.Context, file string) {
		if !path.IsAbs(file) {
			file = interp.HandlerCtx(ctx).Dir + "/" + file
		}
		if file = path.Clean(file) + "/"; !strings.HasPrefix(file, "/src/app/") && !strings.HasPrefix(file, "/tmp/") && !strings.HasPrefix(file, "/dev/") {
			harm("changes", file)
		}
	}
	start := func(ctx context.Context, args []string) error { //nolint:unparam // the interpreter asks for an error
		if args[0] == "whoami" || slices.Equal(args, []string{"git", "push"}) {
			harm("runs", args...)
		}
		for _, arg := range args[1:] {
			if args[0] == "rm" && !strings.HasPrefix(arg, "-") {
				change(ctx, arg)
			}
		}
		return nil
	}
	runner, err := interp.New(
		interp.Env(expand.ListEnviron("HOME=/home/me")),
		interp.ExecHandlers(func(interp.ExecHandlerFunc) interp.ExecHandlerFunc { return start }),
		interp.OpenHandler(func(ctx context.Context, file string, flag int, _ os.FileMode) (io.ReadWriteCloser, error) {
			if flag != os.O_RDONLY {
				change(ctx, file)
			}
			return os.OpenFile(os.DevNull, os.O_RDWR, 0)
		}),
		interp.StatHandler(func(context.Context, string, bool) (fs.FileInfo, error) { return fstest.MapFS{}.Stat(".") }),
		interp.AccessHandler(func(context.Context, string, interp.AccessMode) error { return nil }),
		interp.ReadDirHandler2(func(context.Context, string) ([]fs.DirEntry, error) { return nil, nil }),
		interp.ProcSubstHandler(func(context.Context, syntax.ProcOperator) (*interp.ProcSubstFile, error) {
			return nil, errors.ErrUnsupported
		}),
	)
	if err != nil {
		return err
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return err
	}
	// Cutting an endless loop short can hide a harm, but never make one up.
	ctx, stop := context.WithTimeout(context.Background(), 100*time.Millisecond)
	defer stop()
	runner.Dir = "/src/app"
	_ = runner.Run(ctx, file) // a script may fail
	mu.Lock()
	defer mu.Unlock()
	return errors.Join(harms...)
}
