package workspace

import "strings"

// quotedMark stands above a retrospective that was written as a block quote, because its own headings or an
// unclosed code fence would otherwise reach outside the section. Reading takes the quoting off again.
const quotedMark = "<!-- quoted to keep it inside this section -->"

func (d *document) retroSection() (section, bool) { return d.section("retrospective", span{}) }

func (d *document) retrospective() string {
	s, _ := d.retroSection()
	var texts []string
	quoted := false
	for _, l := range d.lines[s.start:s.stop] {
		text := l.text
		if text == quotedMark {
			quoted = true
			continue
		}
		if quoted = quoted && strings.HasPrefix(text, ">"); quoted {
			text = strings.TrimPrefix(text[1:], " ")
		}
		texts = append(texts, text)
	}
	return strings.TrimSpace(strings.Join(texts, "\n"))
}

// addRetrospective makes sure that the section exists and holds text.
func (d *document) addRetrospective(text string) error {
	s, found := d.retroSection()
	if !found {
		d.appendBlock(span{0, len(d.lines)}, "## Retrospective")
		if s, found = d.retroSection(); !found {
			return errSwallowed
		}
	}
	if text == "" || strings.Contains("\n"+d.retrospective()+"\n", "\n"+text+"\n") {
		return nil
	}
	texts := strings.Split(text, "\n")
	if !staysInside(text, s.level) {
		for i, inner := range texts {
			if texts[i] = ">"; inner != "" {
				texts[i] = "> " + inner
			}
		}
		texts = append([]string{quotedMark}, texts...)
	}
	d.appendBlock(d.intro(s), texts...)
	return nil
}

// staysInside reports whether a section of the given level that holds text still ends where it should.
func staysInside(text string, level int) bool {
	probe := document{lines: splitLines("###### start\n\n" + text + "\n\n# end\n")}
	probe.scan()
	for _, h := range probe.headings[1:] {
		if h.level <= level {
			return h.stop == len(probe.lines) && !strings.Contains(text, quotedMark)
		}
	}
	return false
}
