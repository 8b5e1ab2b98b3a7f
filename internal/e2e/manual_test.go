package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/rig"
	"github.com/gaffer-mcp/gaffer/tools"
)

// manualPage is what can be checked of one Markdown file.
type manualPage struct {
	anchors, links []string
	// code has the blocks by language. Spans count as sh.
	code map[string][]string
}

// readManual returns the top folder's pages and those in docs, by path.
func readManual(t *testing.T) map[string]manualPage {
	t.Helper()
	markdown := goldmark.New(goldmark.WithParserOptions(parser.WithAutoHeadingID()))
	pages := map[string]manualPage{}
	for _, path := range append(succeeded(filepath.Glob("../../*.md")), succeeded(filepath.Glob("../../docs/*.md"))...) {
		source, page := succeeded(os.ReadFile(path)), manualPage{code: map[string][]string{}}
		_ = ast.Walk(markdown.Parser().Parse(text.NewReader(source)), func(node ast.Node, entering bool) (ast.WalkStatus, error) {
			if entering {
				page.add(node, source)
			}
			return ast.WalkContinue, nil
		})
		pages[path] = page
	}
	if len(pages["../../README.md"].links) == 0 {
		t.Fatal("the README was not read")
	}
	return pages
}

func (p *manualPage) add(node ast.Node, source []byte) {
	switch node := node.(type) {
	case *ast.Heading:
		id, _ := node.AttributeString("id")
		p.anchors = append(p.anchors, string(id.([]byte)))
	case *ast.Link:
		p.links = append(p.links, string(node.Destination))
	case *ast.Image:
		p.links = append(p.links, string(node.Destination))
	case *ast.CodeSpan:
		p.code["sh"] = append(p.code["sh"], string(node.FirstChild().(*ast.Text).Value(source)))
	case *ast.FencedCodeBlock:
		language := string(node.Language(source))
		p.code[language] = append(p.code[language], string(node.Lines().Value(source)))
	}
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	t.Parallel()
	pages := readManual(t)
	for path, page := range pages {
		for _, link := range page.links {
			file, anchor, _ := strings.Cut(link, "#")
			target := path
			if strings.Contains(file, ":") {
				continue
			} else if file != "" {
				target = filepath.Join(filepath.Dir(path), file)
			}
			if _, err := os.Stat(target); err != nil || anchor != "" && !slices.Contains(pages[target].anchors, anchor) {
				t.Errorf("%s links to %s, which does not exist", path, link)
			}
		}
	}
}

func TestTheManualsSettingsAreAccepted(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	for path, page := range readManual(t) {
		for _, block := range page.code["toml"] {
			w.Folder(w.GafferHome).Write("config.toml", block)
			_, asStudio := config.Home(w.GafferHome).Load()
			if _, asProject := config.ParseProject(block); asProject != nil && asStudio != nil {
				t.Errorf("%s has settings that neither file takes:\n%s%v\n%v", path, block, asProject, asStudio)
			}
		}
	}
}

func TestTheManualsCommandsAndFlagsExist(t *testing.T) {
	t.Parallel()
	commands := regexp.MustCompile(`(?m)(?:^|[|&] )gaffer ([a-z]+(?: [a-z_]+)?)([^'"#|&\n]*(?:"[^"\n]*"[^'"#|&\n]*)*)`)
	flags := regexp.MustCompile(` (--?[a-z][a-z-]*)`)
	w, help := rig.New(t), map[string]rig.Output{}
	for path, page := range readManual(t) {
		for _, found := range commands.FindAllStringSubmatch(strings.Join(page.code["sh"], "\n"), -1) {
			command, rest := found[1], found[2]
			if _, asked := help[command]; !asked {
				help[command] = w.Gaffer(append(strings.Fields(command), "--help")...)
			}
			if help[command].Code != 0 {
				t.Errorf("%s: gaffer %s: %s", path, command, help[command].Stderr)
			}
			if tool, isCall := strings.CutPrefix(command, "call "); isCall {
				if _, err := tools.Named(tool); err != nil {
					t.Errorf("%s: %v", path, err)
				}
			}
			for _, flag := range flags.FindAllStringSubmatch(rest, -1) {
				if !regexp.MustCompile(` ` + flag[1] + `[ ,]`).MatchString(help[command].Stdout) {
					t.Errorf("%s: gaffer %s has no flag %s", path, command, flag[1])
				}
			}
		}
	}
}
