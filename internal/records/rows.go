package records

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// importedBrief is the gate under which an imported signature of the brief is
// kept. As the brief's own it would let gaffer run commands that nobody here has seen.
const importedBrief = gate.Brief + " (imported)"

func (a *arrival) rows(table string, visit func(state.Row) error) error {
	file, err := os.Open(rowsFile(filepath.Join(a.scratch, rowsFolder), table))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()
	lines := bufio.NewScanner(file)
	lines.Buffer(nil, limit.Row+len("\n"))
	for n := 1; lines.Scan(); n++ {
		row, decoder := state.Row{}, json.NewDecoder(bytes.NewReader(lines.Bytes()))
		decoder.UseNumber()
		if err = decoder.Decode(&row); err == nil && len(row) == 0 {
			err = errors.New("it is empty")
		} else if err == nil {
			err = visit(row)
		}
		if err != nil {
			return fmt.Errorf("row %d: %w", n, err)
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a row is over the limit of %d MiB; give the file as gaffer wrote it", limit.Row>>20)
	}
	return lines.Err()
}

func (a *arrival) admit(table string, row state.Row, paths []string) error {
	for _, path := range paths {
		// git would obey the settings of a repository that came with the export.
		if !filepath.IsAbs(path) || disk.Within(string(a.home), path) {
			return fmt.Errorf("%.200q cannot be the place of a repository or a worktree", path)
		}
	}
	for _, column := range []string{"branch", "default_branch", "base", "baseline", "head", "landed", "tree", "seen_tip"} {
		// git would take it for an option, and some of those name commands.
		if strings.HasPrefix(row.Text(column), "-") {
			return fmt.Errorf("%s is %.80q, which cannot be a branch or a commit", column, row.Text(column))
		}
	}
	switch table {
	case "projects":
		if !isName(row.Text("name")) {
			return fmt.Errorf("%.80q cannot be a project's name", row.Text("name"))
		}
		row["settled"] = "" // so that why each task waits is worked out afresh
		a.Projects = append(a.Projects, state.Project{
			ID: state.ProjectID(row.Int("id")), Client: a.Client, Name: row.Text("name"), Repo: row.Text("repo"),
		})
	case "signatures":
		if row.Text("gate") == gate.Brief {
			row["gate"] = importedBrief
		}
	case "remotes":
		row["entity"] = a.renumber(row.Text("entity"))
	case "sprints":
		// A sprint that was taken over from another tool lists its tasks by that tool's ids.
		i := slices.IndexFunc(a.Projects, func(p state.Project) bool { return int64(p.ID) == row.Int("project_id") })
		if i >= 0 && row.Text("plan") != studio.ImportedPlan {
			sprint := state.Sprint{Kind: state.SprintKind(row.Text("kind")), Number: row.Int("number")}
			a.sprintFiles = append(a.sprintFiles, path.Join("projects", a.Projects[i].Name, "sprints", sprint.Name()+".md"))
			row["document"] = a.renumber(row.Text("document"))
		}
	}
	return nil
}

var taskID = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bT\d+\b`) })

// renumber gives the tasks that a text names their new ids.
func (a *arrival) renumber(text string) string {
	return taskID().ReplaceAllStringFunc(text, func(typed string) string {
		old, _ := state.ParseTaskID(typed)
		if id := a.NewID("tasks", int64(old)); id != 0 && id != int64(old) {
			return state.TaskID(id).String()
		}
		return typed
	})
}
