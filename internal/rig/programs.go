package rig

import (
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
)

var (
	buildDir string   // made and removed by Main
	builds   sync.Map // package path to its once-only build
)

// Main gives run a folder for the programs that it builds, and returns run's
// exit code. A package whose tests build any has:
//
//	func TestMain(m *testing.M) { os.Exit(rig.Main(m.Run)) }
func Main(run func() int) int {
	var err error
	if buildDir, err = os.MkdirTemp("", "gaffer-bin-"); err != nil {
		fmt.Fprintln(os.Stderr, err)
		return 1
	}
	defer os.RemoveAll(buildDir)
	return run()
}

// Gaffer returns the path of the gaffer program, built from this checkout.
// It has the race detector if the test has.
func Gaffer(t T) string {
	t.Helper()
	return Build(t, "./cmd/gaffer", raceFlags()...)
}

// Build compiles a main package of this module, once for each process, and
// returns the program's path. It leaves out a debugger's tables, which are slow to link.
func Build(t T, pkg string, flags ...string) string {
	t.Helper()
	if buildDir == "" {
		t.Fatalf("cannot build %s: call rig.Main from TestMain", pkg)
	}
	program := filepath.Join(buildDir, path.Base(pkg))
	build, _ := builds.LoadOrStore(pkg, sync.OnceValue(func() error {
		cmd := exec.Command("go", slices.Concat([]string{"build", "-ldflags=-w", "-o", program}, flags, []string{pkg})...)
		cmd.Dir = ModuleRoot()
		if out, err := cmd.CombinedOutput(); err != nil {
			return fmt.Errorf("build %s: %w\n%s", pkg, err, out)
		}
		return dependOnSources()
	}))
	check(t, build.(func() error)())
	return program
}

// dependOnSources opens each source folder. The go command sees only what the
// test process itself opens, and would replay a cached pass for a changed program.
func dependOnSources() error {
	root := ModuleRoot()
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && name != root && strings.HasPrefix(entry.Name(), ".") {
			return fs.SkipDir
		}
		return err
	})
}

// Installed returns the path of a program that scripts/test installs, such as claude or husky.
func Installed(t T, name string) string {
	t.Helper()
	program := filepath.Join(installDir(), name)
	if _, err := os.Stat(program); err != nil {
		t.Fatalf("the test program %s is not installed; run scripts/test", name)
	}
	return program
}

func installDir() string { return filepath.Join(ModuleRoot(), ".tools", "bin") }

// ModuleRoot returns the folder of this checkout.
func ModuleRoot() string {
	_, thisFile, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(thisFile), "..", "..")
}
