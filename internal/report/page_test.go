package report

import (
	"html"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/yuin/goldmark"
	"github.com/yuin/goldmark/extension"
)

func TestQuotedTextRendersAsItself(t *testing.T) {
	pieces := []string{
		"a", "é", "1.", " ", "\n", "\n\n", "|", `\`, "*", "_", "__", "`", "~", "#", "<b>", "<!--", "[x](y)", "![", "]", "&amp;", "&#35;", "$", "-", ">",
	}
	markdown := goldmark.New(goldmark.WithExtensions(extension.Table, extension.Strikethrough))
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		var typed strings.Builder
		for range 1 + random.IntN(8) {
			typed.WriteString(pieces[random.IntN(len(pieces))])
		}
		p, text := page{}, typed.String()
		p.block("### T1: %s", escape(text))
		p.list("", []string{"T1: " + escape(text)})
		p.table("Head", "Next")
		p.row(escape(text), "end")

		var rendered strings.Builder
		if err := markdown.Convert([]byte(p.body.String()), &rendered); err != nil {
			t.Fatal(err)
		}
		plain := html.EscapeString(oneLine(text))
		titled := strings.TrimSpace("T1: " + plain)
		for _, want := range []string{"<h3>" + titled + "</h3>", "<li>" + titled + "</li>", "<td>" + plain + "</td>\n<td>end</td>"} {
			if !strings.Contains(rendered.String(), want) {
				t.Fatalf("want %q in:\n%s", want, &rendered)
			}
		}
	}
}
