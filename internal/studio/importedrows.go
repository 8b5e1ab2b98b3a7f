package studio

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// ImportedPlan stands in an imported sprint for the digest of its plan.
const ImportedPlan = "imported"

// importedRow is a backlog row that was typed before gaffer knew the sprint.
type importedRow struct {
	workspace.Row
	// key is that of the row's task. It is made of the row's id or, where that
	// is missing or taken, of its position; such a row cannot be found again.
	key      string
	findable bool
}

func importedRows(sprint state.Sprint, backlog []workspace.Row) (rows []importedRow) {
	taken := map[string]bool{"": true}
	for i, row := range backlog {
		id := state.NormalKey(row.ID)
		r := importedRow{Row: row, key: plannedKey(sprint, id), findable: !taken[id]}
		if taken[id] = true; !r.findable {
			r.key = plannedKey(sprint, fmt.Sprintf("row %d", i+1))
		}
		if r.title() != "" {
			rows = append(rows, r)
		}
	}
	return rows
}

func (r importedRow) title() string { return limit.Clip(words.OneLine(r.Task), limit.Title) }

// state returns where the row's task starts, and why if that is blocked. Work
// in progress has no claim yet. Work in review, or with a status of its own,
// may be finished elsewhere, so it must not be handed out before a person says so.
func (r importedRow) state() (s state.TaskState, why string) {
	switch r.Status {
	case "", workspace.Todo, workspace.InProgress:
		return state.Pending, ""
	case workspace.Done:
		return state.Completed, ""
	case workspace.Cancelled:
		return state.Cancelled, ""
	case workspace.Blocked:
		return state.Blocked, "it was blocked when its sprint was imported"
	case workspace.InReview:
		return state.Blocked, "it was in review when its sprint was imported"
	}
	return state.Blocked, fmt.Sprintf("its status was %.80q when its sprint was imported", r.Status)
}

// closedAsTyped reports whether an imported file says that its sprint is over.
func closedAsTyped(typed workspace.Sprint) bool {
	status := workspace.Slug(typed.Status)
	return slices.Contains([]string{"closed", "complete", "completed", "done", "finished"}, status) || status != "active" && !typed.Closed.IsZero()
}

// keepAsImported words the facts about an imported sprint as its file does: by
// the old ids, and with each value as it was typed until gaffer changes it.
func (s *Studio) keepAsImported(ctx context.Context, sprint state.Sprint, facts *workspace.Sprint) error {
	if sprint.Plan != ImportedPlan {
		return nil
	}
	typed, err := workspace.ParseSprint([]byte(sprint.Document))
	if err != nil {
		return err
	}
	if closedAsTyped(typed) != sprint.Open() {
		*facts = workspace.Sprint{Backlog: facts.Backlog, Retrospective: facts.Retrospective}
	}
	tasks, err := s.DB.SprintTasks(ctx, sprint.ID)
	if err != nil {
		return err
	}
	rewired, err := s.DB.RewiredTasks(ctx, sprint.ID)
	facts.Backlog = inOldTerms(facts.Backlog, importedRows(sprint, typed.Backlog), tasks, rewired)
	return err
}

func inOldTerms(backlog []workspace.Row, typed []importedRow, tasks []state.Task, rewired []state.TaskID) (rows []workspace.Row) {
	byKey, oldIDs := map[string]importedRow{}, map[string]bool{}
	for _, row := range typed {
		byKey[row.key], oldIDs[state.NormalKey(row.ID)] = row, true
	}
	byID := map[string]state.Task{}
	for _, task := range tasks {
		byID[task.ID.String()] = task
	}
	label := func(id string) string {
		if old := byKey[byID[id].Key]; old.findable {
			return old.ID
		}
		if oldIDs[id] {
			return id + " (new)"
		}
		return id
	}
	for _, row := range backlog {
		task := byID[row.ID]
		row.ID = label(row.ID)
		for i, need := range row.Dependencies {
			row.Dependencies[i] = label(need)
		}
		old, imported := byKey[task.Key]
		if imported {
			row.Milestone, row.Owner, row.Estimate = "", "", ""
			if task.Title == old.title() {
				row.Task = old.Task
			}
			if !slices.Contains(rewired, task.ID) {
				row.Dependencies = old.Dependencies
			}
			if start, _ := old.state(); task.State == start && task.Branch == "" {
				row.Status = old.Status
			}
		}
		if !imported || old.findable {
			rows = append(rows, row)
		}
	}
	return rows
}

// drafted returns the task of a row. Its description keeps what its fields cannot.
func (r importedRow) drafted(sprint state.Sprint, roles []string) state.Task {
	task := state.Task{
		ProjectID: sprint.ProjectID, SprintID: sprint.ID, Key: r.key, Title: r.title(), Role: roleOf(r.Owner, roles),
		Estimate: limit.Clip(words.OneLine(r.Estimate), limit.Name), Milestone: limit.Clip(words.OneLine(r.Milestone), limit.Title),
		Priority: state.Normal, State: state.Pending,
	}
	if r.Status == workspace.InProgress {
		task.Priority-- // work that was begun comes first
	}
	lines := []string{fmt.Sprintf("Imported from %s, where its row read:\n", sprint.Name())}
	for _, cell := range [][2]string{
		{"ID", r.ID}, {"Task", r.Task}, {"Owner", r.Owner}, {"Dependencies", strings.Join(r.Dependencies, ", ")}, {"PR", r.PR}, {"Status", r.Status},
	} {
		if cell[1] != "" {
			lines = append(lines, "- "+cell[0]+": "+cell[1])
		}
	}
	task.Description = limit.Clip(strings.Join(lines, "\n"), limit.Text)
	return task
}

// roleOf returns the one role that the first of a row's owners names, in full
// or for short, or nothing.
func roleOf(owners string, roles []string) string {
	if end := strings.IndexAny(owners, ",;/+("); end > 0 {
		owners = owners[:end]
	}
	name := workspace.Slug(owners)
	name = cmp.Or(map[string]string{
		"pm": "product-manager", "architect": "solution-architect", "tech-writer": "technical-writer",
		"ee": "electrical-engineer", "me": "mechanical-engineer", "vc-specialist": "github-vc-specialist",
	}[name], name)
	matches := slices.DeleteFunc(slices.Clone(roles), func(role string) bool {
		return !strings.HasPrefix(role+"-", name+"-") && (!strings.Contains(name, "-") || !strings.HasPrefix(role, name))
	})
	if len(matches) != 1 {
		return ""
	}
	return matches[0]
}
