package workspace

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/goccy/go-yaml"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
)

// An Item is one task of a backlog that was kept elsewhere, as it was typed there.
type Item struct {
	// Place is where it was read, for messages.
	Place                                 string
	ID, Parent, Title, Description        string
	Status, Priority, Estimate, Milestone string
	Criteria, Tags, Needs                 []string
}

// Standing returns the status of a backlog row that the item's own means or, with false, its own.
func (i Item) Standing() (string, bool) {
	switch word := fold(i.Status); {
	case i.Status == "" || words.OneOf(word, "open pending new backlog ready planned selectedfordevelopment"):
		return Todo, true
	case words.OneOf(word, "started active hooked"):
		return InProgress, true
	case words.OneOf(word, "closed resolved finished shipped"):
		return Done, true
	case words.OneOf(word, "wontdo wontfix dropped rejected duplicate"):
		return Cancelled, true
	}
	return rowStatus(i.Status)
}

var listMark = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\s*(?:[-*+•]|\d+[.)])\s+(?:\[[ xX]\]\s*)?(?:#\d+\s+)?`)
})

// ListItems splits text into its lines, without bullets, numbers or check boxes. An indented line with none continues the last.
func ListItems(text string) (items []string) {
	for line := range strings.Lines(text) {
		mark := listMark().FindString(line)
		switch item := strings.TrimSpace(line[len(mark):]); {
		case item == "":
		case mark == "" && len(items) > 0 && strings.HasPrefix(line, "  "):
			items[len(items)-1] += " " + item
		default:
			items = append(items, item)
		}
	}
	return items
}

// ParseTaskFile reads a task of Backlog.md. All of its text but the acceptance criteria becomes the description.
func ParseTaskFile(raw []byte) (Item, error) {
	d, err := parseDocument(raw)
	if err != nil {
		return Item{}, err
	}
	item := Item{
		ID: d.get("id"), Parent: d.get("parent_task_id"), Title: d.get("title"),
		Status: d.get("status"), Priority: d.get("priority"), Milestone: d.get("milestone"),
	}
	if item.ID == "" {
		return item, errors.New("it has no front matter with an id; add one")
	}
	if item.Tags, err = d.list("labels"); err != nil {
		return item, err
	}
	if item.Needs, err = d.list("dependencies"); err != nil {
		return item, err
	}
	criteria, found := d.section("acceptancecriteria", span{})
	var description, listed strings.Builder
	for i := d.front.stop + 1; i < len(d.lines); i++ {
		switch l := d.lines[i]; {
		case l.comment, l.text == "## Description", found && i == criteria.heading:
		case criteria.holds(i) && !strings.HasPrefix(l.text, "#"):
			listed.WriteString(l.text + "\n")
		default:
			description.WriteString(l.text + "\n")
		}
	}
	item.Description, item.Criteria = strings.TrimSpace(description.String()), ListItems(listed.String())
	return item, nil
}

// list returns the front matter's list under a key.
func (d *document) list(key string) (values []string, err error) {
	e, ok := d.entry(key)
	if !ok {
		return nil, nil
	}
	lines := []string{e.value}
	for i := e.start + 1; i < d.front.stop && (i < e.stop || strings.HasPrefix(d.lines[i].text, "- ")); i++ {
		lines = append(lines, d.lines[i].text)
	}
	typed := strings.Join(lines, "\n")
	if err := CheckYAML(typed); err != nil {
		return nil, atLine(e.start, fmt.Errorf("%s: %w", key, err))
	}
	if yaml.Unmarshal([]byte(typed), &values) != nil {
		return nil, atLine(e.start, fmt.Errorf("%s is not a list; write it as [one, two]", key))
	}
	return values, nil
}

// Positions in itemColumns. Those from itemCriteria on hold lists.
const itemID, itemTitle, itemCriteria, itemTags, itemNeeds = 0, 1, 8, 9, 10

var itemColumns = []column{
	{"Issue key", "key id taskid issueid itemid storyid ticketid identifier ref no number"},
	{"Title", "summary taskname task name story userstory item issue subject feature"},
	{"Description", "details desc body notes"},
	{"Status", "state"},
	{"Priority", "prio moscow"},
	{"Estimate", "storypoints points effort size"},
	{"Milestone", "release"},
	{"Parent key", "parentid parent parentissue parenttask"},
	{"Acceptance criteria", "acceptance criteria ac definitionofdone"},
	{"Labels", "tags label tag"},
	{"Depends on", "dependencies dependency blockedby predecessors requires needs"},
}

// ParseBacklog reads a backlog that a spreadsheet or a tracker saved as CSV or TSV. It also names the columns that it did not read.
func ParseBacklog(text string) (items []Item, unread []string, err error) {
	records, err := readDelimited(text)
	if err != nil {
		return nil, nil, err
	}
	top, positions := backlogHeader(records)
	if top < 0 {
		return nil, nil, fmt.Errorf(`no header row has a column "Title", "Summary", "Task" or "Name"; add one above the tasks, within the first %d rows`, limit.HeaderRows)
	}
	header := records[top].cells
	// Jira gives each label a column of its own, all under one name.
	inList := func(column, at int) bool { return positions[column] >= 0 && header[at] == header[positions[column]] }
	for at, name := range header {
		if name != "" && !slices.Contains(positions, at) && !inList(itemCriteria, at) && !inList(itemTags, at) && !inList(itemNeeds, at) {
			unread = append(unread, name)
		}
	}
	for _, r := range records[top+1:] {
		if slices.Equal(r.cells, header) {
			continue
		}
		if len(r.cells) > len(header) {
			return nil, nil, atLine(r.line, errors.New("the row has more cells than the header; name each column, and quote a cell that holds the delimiter"))
		}
		list := func(column int) (text string) {
			for at, cell := range r.cells {
				if inList(column, at) {
					text += cell + "\n"
				}
			}
			return text
		}
		v := pick(r.cells, positions)
		items = append(items, Item{
			Place: fmt.Sprint("line ", r.line+1), ID: v[itemID], Title: v[itemTitle], Description: v[2],
			Status: v[3], Priority: v[4], Estimate: v[5], Milestone: v[6], Parent: v[7],
			Criteria: ListItems(list(itemCriteria)), Tags: splitDependencies(list(itemTags)), Needs: splitDependencies(list(itemNeeds)),
		})
	}
	return items, unread, nil
}

// backlogHeader finds the row near the top that names a title and the most other columns. With none, top is -1.
func backlogHeader(records []record) (top int, positions []int) {
	top, best := -1, 0
	for i, r := range records[:min(len(records), limit.HeaderRows)] {
		found, named := locate(itemColumns, r.cells), 0
		for _, at := range found {
			named += min(at+1, 1)
		}
		if found[itemTitle] >= 0 && named > best {
			top, positions, best = i, found, named
		}
	}
	return top, positions
}
