package workspace

import (
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/yuin/goldmark/ast"
	"github.com/yuin/goldmark/parser"
	"github.com/yuin/goldmark/text"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// A document is a Markdown file held as lines, so that an edit to one leaves every byte of the others alone.
type document struct {
	raw      []byte // as read, for its encoding
	lines    []line
	front    span // between the front matter's fences; zero when there is none
	headings []heading
}

type line struct {
	text, end string
	prose     bool // part of a paragraph: not code, HTML or a heading
	comment   bool // part of an HTML comment
}

// A span is the lines from start up to, and without, stop.
type span struct{ start, stop int }

type heading struct {
	span
	level int
	name  string // folded
}

func parseDocument(raw []byte) (*document, error) {
	rest, err := decode(raw)
	if err != nil {
		return nil, err
	}
	d := &document{raw: raw, lines: splitLines(rest)}
	d.scan()
	return d, nil
}

func splitLines(rest string) []line {
	var lines []line
	for rest != "" {
		at := strings.IndexAny(rest, "\r\n")
		if at < 0 {
			return append(lines, line{text: rest})
		}
		next := at + 1
		if strings.HasPrefix(rest[at:], "\r\n") {
			next++
		}
		lines = append(lines, line{text: rest[:at], end: rest[at:next]})
		rest = rest[next:]
	}
	return lines
}

// bytes returns the file in the encoding that it came in.
func (d *document) bytes() ([]byte, error) {
	var all strings.Builder
	for _, l := range d.lines {
		all.WriteString(l.text)
		all.WriteString(l.end)
	}
	raw, err := encodeLike(d.raw, all.String())
	if len(raw) > limit.File {
		return nil, errTooLarge
	}
	return raw, err
}

// insert adds lines before the one at the given index, with the file's own line ends.
func (d *document) insert(at int, texts ...string) {
	if len(texts) == 0 {
		return
	}
	end := "\n"
	if len(d.lines) > 0 {
		end = cmp.Or(d.lines[max(at-1, 0)].end, d.lines[0].end, end)
	}
	added := make([]line, len(texts))
	for i, text := range texts {
		added[i] = line{text: text, end: end}
	}
	if at > 0 && d.lines[at-1].end == "" {
		d.lines[at-1].end, added[len(added)-1].end = end, ""
	}
	d.lines = slices.Insert(d.lines, at, added...)
	d.scan()
}

// appendBlock adds lines after the last text in a span, set off by blank lines.
func (d *document) appendBlock(in span, texts ...string) {
	at := in.stop
	for at > in.start && d.blank(at-1) {
		at--
	}
	if at < len(d.lines) && !d.blank(at) {
		texts = append(texts, "")
	}
	d.insert(at, append([]string{""}, texts...)...)
}

func (d *document) blank(i int) bool { return strings.TrimSpace(d.lines[i].text) == "" }

// scan finds the front matter and the headings, and tells prose from code.
func (d *document) scan() {
	d.front, d.headings = d.findFront(), nil
	var source []byte
	starts := make([]int, len(d.lines))
	for i, l := range d.lines {
		d.lines[i] = line{text: l.text, end: l.end}
		starts[i] = len(source)
		if d.front.stop == 0 || i > d.front.stop {
			source = append(source, limitNesting(l.text)...)
		}
		source = append(source, '\n')
	}
	// Only the block structure matters here, so no inline parser runs.
	root := parser.NewParser(parser.WithBlockParsers(parser.DefaultBlockParsers()...)).Parse(text.NewReader(source))
	d.mark(root, source, func(offset int) int { return sort.SearchInts(starts, offset+1) - 1 })
}

// limitNesting shortens an absurd run of list and quote markers, on which goldmark takes quadratic time.
func limitNesting(text string) string {
	if rest := strings.TrimLeft(text, " \t>-+*.)0123456789"); len(text)-len(rest) > limit.Markers {
		return text[:limit.Markers] + rest
	}
	return text
}

func (d *document) mark(parent ast.Node, source []byte, lineAt func(offset int) int) {
	for node := parent.FirstChild(); node != nil && node.Type() == ast.TypeBlock; node = node.NextSibling() {
		d.mark(node, source, lineAt)
		segments := node.Lines()
		var prose, comment bool
		switch node := node.(type) {
		case *ast.Paragraph, *ast.TextBlock:
			prose = true
		case *ast.HTMLBlock:
			comment = node.HTMLBlockType == ast.HTMLBlockType2
			if node.HasClosure() {
				segments.Append(node.ClosureLine)
			}
		case *ast.Heading:
			title, first := string(segments.Value(source)), lineAt(node.Pos())
			underlined := source[node.Pos()] != '#'
			// A rule right below a table would otherwise turn the table into a heading.
			prose = underlined && strings.Contains(title, "|")
			if !prose && parent.Kind() == ast.KindDocument {
				h := heading{span{first, first + 1}, node.Level, fold(title)}
				if underlined {
					h.stop += segments.Len()
				}
				d.headings = append(d.headings, h)
			}
		}
		for i := range segments.Len() {
			l := &d.lines[lineAt(segments.At(i).Start)]
			l.prose, l.comment = prose, comment
		}
	}
}

// A section is the lines below a heading, its subsections included.
type section struct {
	span
	heading int // the line
	level   int
}

// section finds the section of the given folded name, such as "Backlog", "2. Sprint backlog" or, failing
// those, "Backlog (draft)". Headings inside the ignored span do not count.
func (d *document) section(name string, ignored span) (section, bool) {
	for _, exact := range []bool{true, false} {
		for i, h := range d.headings {
			rest, found := strings.CutPrefix(strings.TrimPrefix(h.name, "sprint"), name)
			if !found || ignored.holds(h.start) || rest != "" && (exact || h.level == 1) {
				continue
			}
			s := section{span{h.stop, len(d.lines)}, h.start, h.level}
			if next := slices.IndexFunc(d.headings[i+1:], func(n heading) bool { return n.level <= h.level }); next >= 0 {
				s.stop = d.headings[i+1+next].start
			}
			return s, true
		}
	}
	return section{}, false
}

// intro is the part of a section above its first subsection.
func (d *document) intro(s section) span {
	for _, h := range d.headings {
		if s.holds(h.start) {
			return span{s.start, h.start}
		}
	}
	return s.span
}

func (s span) holds(i int) bool { return s.start <= i && i < s.stop }
