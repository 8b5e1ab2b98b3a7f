package browser

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/chromedp/cdproto/accessibility"
	"github.com/chromedp/cdproto/cdp"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

const (
	longestOutline = 4000
	longestLabel   = 100
	deepestIndent  = 10
)

// tree is the accessibility tree of the top frame, root first.
type tree []*accessibility.Node

func (t *tab) readTree(ctx context.Context) (tree, error) {
	full, err := cdp.Call(ctx, t, accessibility.GetFullAXTree, accessibility.GetFullAXTreeParams{})
	return full.Nodes, err
}

// matching returns the elements with the role and the name, either of which may be empty.
func (tr tree) matching(role, name string) (nodes []cdp.BackendNodeID) {
	role, name = plainRole(role), plainName(name)
	for _, n := range tr {
		has := plainRole(textOf(n.Role))
		if n.Ignored || n.BackendDOMNodeID == 0 || slices.Contains([]string{"page", "text", "inlinetextbox", "labeltext"}, has) {
			continue
		}
		if (role == "" || role == has) && (name == "" || name == plainName(textOf(n.Name))) {
			nodes = append(nodes, n.BackendDOMNodeID)
		}
	}
	return nodes
}

// plainRole gives a role the name that scenarios and outlines use.
func plainRole(role string) string {
	switch role = strings.ToLower(strings.TrimSpace(role)); role {
	case "img":
		return "image"
	case "disclosuretriangle", "disclosuretrianglegrouped":
		return "button"
	case "date", "datetime", "inputtime":
		return "textbox"
	case "statictext":
		return "text"
	case "rootwebarea":
		return "page"
	}
	return role
}

// plainName drops case, spacing and what decorates a label, as in "Email: *".
func plainName(name string) string {
	name = strings.ToLower(words.OneLine(name))
	return cmp.Or(strings.TrimFunc(name, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune(":*.…!?", r) || unicode.In(r, unicode.So, unicode.Co, unicode.Variation_Selector)
	}), name)
}

func textOf(v *accessibility.Value) string {
	if v == nil {
		return ""
	}
	var text string
	if json.Unmarshal(v.Value, &text) != nil {
		return string(v.Value) // a number or a truth value
	}
	return text
}

// outline lists what a person would meet on the page, a line each, indented by nesting.
func (tr tree) outline() string {
	byID := make(map[accessibility.NodeID]*accessibility.Node, len(tr))
	for _, n := range tr {
		byID[n.NodeID] = n
	}
	var lines strings.Builder
	var walk func(n *accessibility.Node, depth int, said string)
	walk = func(n *accessibility.Node, depth int, said string) {
		if n == nil || lines.Len() > 4*longestOutline {
			return
		}
		role, name := plainRole(textOf(n.Role)), strings.TrimSpace(textOf(n.Name))
		if role == "inlinetextbox" || role == "listmarker" || role == "text" && strings.Contains(said, name) {
			return
		}
		if !n.Ignored && (name != "" || isRole(role) && role != "paragraph" && role != "rowgroup") {
			fmt.Fprintf(&lines, "%*s%s\n", min(depth, deepestIndent), "", describeNode(n, role, name))
			depth++
			if role != "page" {
				said = name + "\n" + textOf(n.Value)
			}
		}
		for _, child := range n.ChildIDs {
			walk(byID[child], depth, said)
		}
	}
	if len(tr) > 0 {
		walk(tr[0], 0, "")
	}
	return limit.Clip(strings.TrimSpace(lines.String()), longestOutline)
}

func describeNode(n *accessibility.Node, role, name string) string {
	line := []string{role}
	if name != "" {
		line = append(line, fmt.Sprintf("%q", limit.Clip(name, longestLabel)))
	}
	if value := textOf(n.Value); value != "" {
		line = append(line, fmt.Sprintf("= %q", limit.Clip(value, longestLabel)))
	}
	for _, p := range n.Properties {
		state := string(p.Name)
		if textOf(p.Value) == "true" && slices.Contains([]string{"disabled", "checked", "selected", "expanded", "pressed", "invalid"}, state) {
			line = append(line, state)
		}
	}
	return strings.Join(line, " ")
}
