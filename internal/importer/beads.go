package importer

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// bead is a line of beads' JSONL.
type bead struct {
	// Record is set on a line that is no issue, such as a memory.
	Record                                        string `json:"_type"`
	ID, Title, Description, Design, Notes, Status string
	Criteria                                      string `json:"acceptance_criteria"`
	Type                                          string `json:"issue_type"`
	Minutes                                       int    `json:"estimated_minutes"`
	Template                                      bool   `json:"is_template"`
	Ephemeral, Pinned                             bool
	// Priority runs from 0, the most urgent, to 4.
	Priority     int
	Labels       []string
	Comments     []struct{ Author, Text string }
	Dependencies []struct {
		On   string `json:"depends_on_id"`
		Type string
	}
}

func (in intake) beads(ctx context.Context, file stateFile) error {
	if err := checkSize(bytes.Count(bytes.TrimSpace(file.json), []byte("\n")) + 1); err != nil {
		return err
	}
	var items []workspace.Item
	number, other := 0, 0
	for line := range bytes.Lines(file.json) {
		if number++; len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		var b bead
		place := fmt.Sprintf("%s: line %d", file.path, number)
		switch err := json.Unmarshal(line, &b); {
		case errors.As(err, new(*json.SyntaxError)):
			return fmt.Errorf("%s is damaged or cut short (%w); resolve any merge conflict there, or run bd export again", place, err)
		case err != nil:
			in.skip(place, "%v", plainly(err))
		case !b.isWork():
			other++
		case b.ID == "":
			in.skip(place, "it has no id; give it one")
		default:
			items = append(items, b.item(place))
		}
	}
	if other > 0 {
		in.note(file.path, "left out %s that beads has deleted or does not count as work", words.Count(other, "line"))
	}
	return in.backlog(ctx, items)
}

func (b bead) isWork() bool {
	return (b.Record == "" || b.Record == "issue") && !b.Ephemeral && !b.Pinned && !b.Template &&
		b.Status != "tombstone" && b.Status != "pinned" && !slices.Contains([]string{"message", "event", "agent", "role"}, b.Type)
}

func (b bead) item(place string) workspace.Item {
	var comments []string
	for _, c := range b.Comments {
		comments = append(comments, c.Author+": "+c.Text)
	}
	item := workspace.Item{
		Place: place, ID: b.ID, Title: b.Title, Status: b.Status, Priority: fmt.Sprint("P", b.Priority),
		Description: paragraphs(b.Description, "Design", b.Design, "Notes", b.Notes, "Comments", strings.Join(comments, "\n\n")),
		Criteria:    workspace.ListItems(b.Criteria), Tags: b.Labels,
	}
	if b.Type != "task" {
		item.Tags = append(item.Tags, b.Type)
	}
	if b.Minutes > 0 {
		item.Estimate = fmt.Sprint(b.Minutes, " min")
	}
	for _, d := range b.Dependencies {
		switch d.Type { // the other types hold no work up
		case "parent-child":
			item.Parent = d.On
		case "blocks", "conditional-blocks", "waits-for":
			item.Needs = append(item.Needs, d.On)
		}
	}
	return item
}
