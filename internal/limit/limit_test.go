package limit

import (
	"errors"
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
)

func TestTheManualStatesEachLimit(t *testing.T) {
	if diff := cmp.Diff(inCode(t), inManual(t)); diff != "" {
		t.Errorf("limit.go (-) and docs/limits.md (+) differ:\n%s", diff)
	}
}

func inCode(t *testing.T) map[string]int64 {
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "limit.go", nil, 0)
	if err != nil {
		t.Fatal(err)
	}
	checked, err := (&types.Config{Importer: importer.Default()}).Check("limit", files, []*ast.File{file}, nil)
	if err != nil {
		t.Fatal(err)
	}
	limits := map[string]int64{}
	for _, name := range checked.Scope().Names() {
		limits[name], _ = constant.Int64Val(checked.Scope().Lookup(name).(*types.Const).Val())
	}
	return limits
}

func inManual(t *testing.T) map[string]int64 {
	page, err := os.ReadFile("../../docs/limits.md")
	if err != nil {
		t.Fatal(err)
	}
	units := map[string]int64{
		"": 1, "character": 1, "byte": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30,
		"second": int64(time.Second), "minute": int64(time.Minute), "hour": int64(time.Hour), "day": int64(24 * time.Hour),
	}
	limits := map[string]int64{}
	for _, row := range regexp.MustCompile("\\| ([0-9,]+) ?(\\w*?)s? \\| `(\\w+)` \\|").FindAllStringSubmatch(string(page), -1) {
		figure, _ := strconv.ParseInt(strings.ReplaceAll(row[1], ",", ""), 10, 64)
		limits[row[3]] += figure * units[row[2]]
	}
	return limits
}

// Tests of both sides are in files whose names start with limits_. That of the worst shapes tries no boundary.
func TestEachLimitIsNamedByATestUnderTheCaps(t *testing.T) {
	untested := inCode(t)
	for _, functions := range testsOfLimits(t) {
		for name, used := range functions {
			if strings.HasPrefix(name, "Test") && name != "TestTheWorstShapesOfInputStayUnderTheCaps" && reachesCaps(functions, name) {
				maps.DeleteFunc(untested, func(limit string, _ int64) bool { return slices.Contains(used, "limit."+limit) })
			}
		}
	}
	for name := range untested {
		t.Errorf("no test in a limits_*test.go names limit.%s and runs under the caps; test it at the limit and just past it, with rig.UnderCaps", name)
	}
}

// uses maps each function of a package to the names in its body, both bare and qualified.
type uses map[string][]string

// testsOfLimits reads the functions of the limits_ files in each folder.
func testsOfLimits(t *testing.T) map[string]uses {
	inner, innerErr := filepath.Glob("../*/limits_*test.go")
	outer, outerErr := filepath.Glob("../../*/limits_*test.go")
	if err := errors.Join(innerErr, outerErr); err != nil {
		t.Fatal(err)
	}
	folders := map[string]uses{}
	for _, path := range append(inner, outer...) {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		folder := filepath.Dir(path)
		if folders[folder] == nil {
			folders[folder] = uses{}
		}
		for _, declaration := range file.Decls {
			if function, ok := declaration.(*ast.FuncDecl); ok {
				folders[folder][function.Name.Name] = namesIn(function.Body)
			}
		}
	}
	return folders
}

func namesIn(body ast.Node) (names []string) {
	for node := range ast.Preorder(body) {
		switch node := node.(type) {
		case *ast.Ident:
			names = append(names, node.Name)
		case *ast.SelectorExpr:
			names = append(names, types.ExprString(node))
		}
	}
	return names
}

func reachesCaps(functions uses, name string) bool {
	reached := map[string]bool{}
	for queue := []string{name}; len(queue) > 0; queue = queue[1:] {
		if next := queue[0]; !reached[next] {
			reached[next], queue = true, append(queue, functions[next]...)
		}
	}
	return reached["rig.UnderCaps"] || reached["rig.Caps"] || reached["rig.CappedMemory"]
}
