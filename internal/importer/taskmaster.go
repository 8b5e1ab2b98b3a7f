package importer

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// masterTask is a task or a subtask of Task Master, whose ids are numbers or text.
type masterTask struct {
	ID                                                          any
	Title, Description, Details, TestStrategy, Status, Priority string
	AcceptanceCriteria                                          string
	Dependencies                                                []any
	Subtasks                                                    []masterTask
}

const defaultTag = "master"

// masterTags returns the tasks under each tag. The layout from before tags has one list, which is the default tag's.
func masterTags(fields map[string]json.RawMessage) map[string][]json.RawMessage {
	tags := map[string][]json.RawMessage{}
	for name, raw := range fields {
		var tag struct{ Tasks []json.RawMessage }
		if name == "tasks" && json.Unmarshal(raw, &tag.Tasks) == nil {
			name = defaultTag
		} else if json.Unmarshal(raw, &tag) != nil {
			continue
		}
		if tag.Tasks != nil {
			tags[name] = append(tags[name], tag.Tasks...)
		}
	}
	return tags
}

func (in intake) taskMaster(ctx context.Context, file stateFile) error {
	var fields map[string]json.RawMessage
	if err := file.decode(&fields); err != nil {
		return err
	}
	var items []workspace.Item
	tags := masterTags(fields)
	for _, tag := range slices.Sorted(maps.Keys(tags)) {
		if err := checkSize(len(items) + len(in.Skipped) + len(tags[tag])); err != nil {
			return err
		}
		for i, raw := range tags[tag] {
			var t masterTask
			decoder := json.NewDecoder(bytes.NewReader(raw))
			decoder.UseNumber()
			switch place := fmt.Sprintf("%s: %s task", file.path, tag); {
			case decoder.Decode(&t) != nil:
				in.skip(fmt.Sprint(place, " in place ", i+1), "%v", plainly(json.Unmarshal(raw, &t)))
			case t.ID == nil:
				in.skip(fmt.Sprint(place, " in place ", i+1), "it has no id; give it one")
			case len(t.Subtasks) > limit.Imported:
				return checkSize(len(t.Subtasks))
			default:
				items = append(items, t.items(tag, place)...)
			}
		}
	}
	return in.backlog(ctx, items)
}

// items returns the task and its subtasks.
func (t masterTask) items(tag, place string) []workspace.Item {
	prefix := "TM-"
	if tag != defaultTag {
		prefix += tag + "/"
	}
	item := func(t masterTask, id string) workspace.Item {
		item := workspace.Item{
			Place: place + " " + id, ID: prefix + id, Title: t.Title, Status: t.Status, Priority: t.Priority,
			Description: paragraphs(t.Description, "Details", t.Details),
			Criteria:    workspace.ListItems(t.AcceptanceCriteria),
		}
		if tag != defaultTag {
			item.Tags = []string{tag}
		}
		// A test strategy is often a page long, which no criterion can be.
		if strings.Contains(strings.TrimSpace(t.TestStrategy), "\n") || limit.Length("", t.TestStrategy, limit.Criterion) != nil {
			item.Description = paragraphs(item.Description, "Test strategy", t.TestStrategy)
			t.TestStrategy = "It passes the test strategy in its description"
		}
		item.Criteria = append(item.Criteria, t.TestStrategy)
		return item
	}
	parent := item(t, fmt.Sprint(t.ID))
	for _, need := range t.Dependencies {
		parent.Needs = append(parent.Needs, prefix+fmt.Sprint(need))
	}
	items := []workspace.Item{parent}
	for _, sub := range t.Subtasks {
		child := item(sub, fmt.Sprintf("%v.%v", t.ID, sub.ID))
		child.Parent, child.Priority = parent.ID, cmp.Or(sub.Priority, t.Priority)
		// Task Master offers a subtask only while its parent is open.
		if isOpen(child) && !isOpen(parent) {
			child.Status = parent.Status
		}
		for _, need := range sub.Dependencies {
			id := fmt.Sprint(need)
			if slices.ContainsFunc(t.Subtasks, func(sibling masterTask) bool { return fmt.Sprint(sibling.ID) == id && id != fmt.Sprint(sub.ID) }) {
				id = fmt.Sprintf("%v.%v", t.ID, id)
			}
			child.Needs = append(child.Needs, prefix+id)
		}
		items = append(items, child)
	}
	return items
}

func isOpen(item workspace.Item) bool {
	status, _ := item.Standing()
	return status == workspace.Todo || status == workspace.InProgress
}
