package importer

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
)

// backlogFolder returns the folder of Backlog.md that dir is or holds, if any.
func backlogFolder(dir string) string {
	for _, name := range []string{"backlog", ".backlog", "."} {
		folder := filepath.Join(dir, name)
		entries, _ := os.ReadDir(filepath.Join(folder, "tasks")) // with none it is not that folder
		configured := disk.Exists(filepath.Join(folder, "config.yml")) && disk.Exists(filepath.Join(folder, "completed"))
		if configured || slices.ContainsFunc(entries, func(e os.DirEntry) bool { return strings.Contains(e.Name(), " - ") && filepath.Ext(e.Name()) == ".md" }) {
			return folder
		}
	}
	return ""
}

// backlogMD reads the tasks, the completed ones and the drafts. The archive is Backlog.md's bin, and its ids are used again.
func (in intake) backlogMD(ctx context.Context, dir string) error {
	in.Source, in.dir = dir+", a Backlog.md folder", dir
	var items []workspace.Item
	for _, folder := range []string{"completed", "tasks", "drafts"} {
		for _, file := range files(filepath.Join(dir, folder), in.Log) {
			if filepath.Ext(file.name) != ".md" || file.name == "README.md" {
				continue
			}
			var item workspace.Item
			raw, err := workspace.ReadFile(file.from)
			if err == nil {
				item, err = workspace.ParseTaskFile(raw)
			}
			if err != nil {
				in.skip(file.from, "%v", err)
				continue
			}
			if item.Place = file.from; folder == "drafts" {
				item.Status = "Draft"
			}
			items = append(items, item)
		}
	}
	if archived := files(filepath.Join(dir, "archive", "tasks"), in.Log); len(archived) > 0 {
		in.note(filepath.Join(dir, "archive"), "left out %s", words.Count(len(archived), "archived task"))
	}
	spellIDs(items)
	return in.backlog(ctx, items)
}

// spellIDs writes each reference as the id of the task that it means. To Backlog.md, 7, task-7 and BACK-007 can be one task.
func spellIDs(items []workspace.Item) {
	zeros := regexp.MustCompile(`\b0+(\d)`)
	plain := func(id string) string { return zeros.ReplaceAllString(strings.ToUpper(id), "$1") }
	ids := map[string]string{}
	for _, item := range items {
		ids[plain(item.ID)] = item.ID
	}
	for i, item := range items {
		prefix := strings.TrimRight(plain(item.ID), "0123456789.")
		spell := func(typed string) string {
			return cmp.Or(ids[plain(typed)], ids[prefix+strings.TrimPrefix(plain(typed), "TASK-")], typed)
		}
		items[i].Parent = spell(item.Parent)
		for j, need := range item.Needs {
			item.Needs[j] = spell(need)
		}
	}
}
