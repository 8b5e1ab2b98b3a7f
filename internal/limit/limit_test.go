package limit

import (
	"go/ast"
	"go/constant"
	"go/importer"
	"go/parser"
	"go/token"
	"go/types"
	"os"
	"path/filepath"
	"regexp"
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
		"": 1, "character": 1, "KiB": 1 << 10, "MiB": 1 << 20, "GiB": 1 << 30, "minute": int64(time.Minute), "day": int64(24 * time.Hour),
	}
	limits := map[string]int64{}
	for _, row := range regexp.MustCompile("\\| ([0-9,]+) ?(\\w*?)s? \\| `(\\w+)` \\|").FindAllStringSubmatch(string(page), -1) {
		figure, _ := strconv.ParseInt(strings.ReplaceAll(row[1], ",", ""), 10, 64)
		limits[row[3]] += figure * units[row[2]]
	}
	return limits
}

// Tests of both sides are in files whose names start with limits_.
func TestEachLimitIsNamedByATestOfLimits(t *testing.T) {
	files, err := filepath.Glob("../*/limits_*test.go")
	if err != nil {
		t.Fatal(err)
	}
	untested := inCode(t)
	for _, path := range files {
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		for node := range ast.Preorder(file) {
			if name, ok := node.(*ast.SelectorExpr); ok && types.ExprString(name.X) == "limit" {
				delete(untested, name.Sel.Name)
			}
		}
	}
	for name := range untested {
		t.Errorf("no limits_*test.go names limit.%s; test it at the limit and just past it", name)
	}
}
