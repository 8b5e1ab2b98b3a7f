package importer

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

func (in intake) spreadsheet(ctx context.Context, path string) error {
	text, err := workspace.ReadText(path)
	if err != nil {
		return err
	}
	items, unread, err := workspace.ParseBacklog(text)
	if err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	if len(unread) > 0 {
		in.note(path, "these columns were not read: %s", words.Join(unread))
	}
	keyRows(items)
	for i := range items {
		items[i].Place = path + ": " + items[i].Place
	}
	return in.backlog(ctx, items)
}

// keyRows gives each row a key, and writes each reference, which is an id or a title, as one. An id such as
// SHOP-12 is a key. Any other may be a row's number, which the next sheet uses again, so there the title makes the key.
func keyRows(items []workspace.Item) {
	tracked := regexp.MustCompile(`^\pL[\pL\d]*-[\d.]+$`)
	bare := func(id string) string { return strings.ToUpper(strings.TrimPrefix(id, "#")) }
	byID, byTitle, seen := map[string]string{}, map[string]string{}, map[string]int{}
	for i, item := range items {
		title := strings.ToLower(words.OneLine(item.Title))
		if seen[title]++; !tracked.MatchString(item.ID) {
			items[i].ID = "ROW-" + state.Digest(title, fmt.Sprint(seen[title]))[:12]
		}
		byID[bare(item.ID)], byTitle[title] = cmp.Or(byID[bare(item.ID)], items[i].ID), cmp.Or(byTitle[title], items[i].ID)
	}
	delete(byID, "")
	key := func(typed string) string { return cmp.Or(byID[bare(typed)], byTitle[strings.ToLower(typed)]) }
	for i, item := range items {
		if items[i].Needs = nil; item.Parent != "" {
			items[i].Parent = key(item.Parent)
		}
		for _, typed := range item.Needs {
			words := strings.Fields(typed)
			if key(typed) != "" || byID[bare(words[0])] == "" {
				words = []string{typed}
			}
			for _, word := range words {
				items[i].Needs = append(items[i].Needs, cmp.Or(key(word), word))
			}
		}
	}
}
