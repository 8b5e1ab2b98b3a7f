package dashboard

import "strings"

// passage is a run of lines that look alike. Kind is its class in the style sheet.
type passage struct{ Kind, Text string }

// passages cuts up text for colouring. A leading + or - counts only in a diff's
// hunk, so that a Markdown list is not taken for a deletion.
func passages(text string) (all []passage) {
	text = strings.TrimRight(text, "\n")
	inHunk, start, end := false, 0, 0
	for line := range strings.Lines(text) {
		inHunk = inHunk && strings.ContainsAny(line[:1], `+- \`)
		kind := "plain"
		switch {
		case strings.HasPrefix(line, "@@ -"):
			kind, inHunk = "hunk", true
		case strings.HasPrefix(line, "diff --git "), strings.HasPrefix(line, "──── "):
			kind = "file"
		case inHunk && line[0] == '+':
			kind = "added"
		case inHunk && line[0] == '-':
			kind = "removed"
		}
		if len(all) == 0 || all[len(all)-1].Kind != kind {
			all, start = append(all, passage{Kind: kind}), end
		}
		end += len(line)
		all[len(all)-1].Text = text[start:end]
	}
	return all
}
