package importer

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// A stateFormat is the JSON file in which another tool keeps its work.
type stateFormat struct {
	name string
	// places are where a folder may hold the file, and keys are those by which it is known under any name.
	places, keys []string
	take         func(intake, context.Context, stateFile) error
}

func stateFormats() []stateFormat {
	return []stateFormat{
		{"the Autopilot Server's queue", []string{"queue.json", "data/queue.json"}, []string{"pending"}, intake.autopilot},
		{"Fireteam's state", []string{"current.json", "state/current.json"}, []string{"project_dir"}, intake.fireteam},
		{"Your Claude Engineer's Linear project", []string{".linear_project.json"}, []string{"initialized", "meta_issue_id"}, intake.engineer},
		taskMasterFormat(),
		beadsFormat(),
	}
}

func taskMasterFormat() stateFormat {
	return stateFormat{name: "Task Master's tasks", places: []string{"tasks.json", "tasks/tasks.json", ".taskmaster/tasks/tasks.json"}, take: intake.taskMaster}
}

func beadsFormat() stateFormat {
	return stateFormat{name: "beads' issues", places: []string{"issues.jsonl", ".beads/issues.jsonl"}, take: intake.beads}
}

// stateFileIn returns the one state file that a folder holds, if any.
func stateFileIn(dir string) (string, error) {
	var found []string
	for _, format := range stateFormats() {
		for _, place := range format.places {
			if path := filepath.Join(dir, place); disk.Exists(path) {
				found = append(found, path)
			}
		}
	}
	switch len(found) {
	case 0:
		return "", nil
	case 1:
		return found[0], nil
	}
	return "", fmt.Errorf("there are both %s and %s; give the one to import", found[0], found[1])
}

type stateFile struct {
	path string
	json []byte
}

func (in intake) stateFile(ctx context.Context, path string) error {
	extension := strings.ToLower(filepath.Ext(path))
	if in.dir = filepath.Dir(path); extension == ".csv" || extension == ".tsv" {
		in.Source = path + ", a backlog"
		return in.spreadsheet(ctx, path)
	}
	file, err := readState(path)
	if err != nil {
		return err
	}
	take := func(format stateFormat) error {
		in.Source = path + ", " + format.name
		return format.take(in, ctx, file)
	}
	if extension == ".jsonl" {
		return take(beadsFormat())
	}
	var fields map[string]json.RawMessage
	if err := file.decode(&fields); err != nil {
		return err
	}
	if len(masterTags(fields)) > 0 {
		return take(taskMasterFormat())
	}
	for _, format := range stateFormats() {
		if slices.ContainsFunc(format.keys, func(key string) bool { return fields[key] != nil }) {
			return take(format)
		}
	}
	return errUnknown(path)
}

func readState(path string) (stateFile, error) {
	file, err := disk.Open(path)
	if err != nil {
		return stateFile{}, err
	}
	defer file.Close()
	if info, err := file.Stat(); err != nil || info.Size() > limit.StateFile {
		return stateFile{}, cmp.Or(err, fmt.Errorf("%s is not a plain file of at most %d MiB; give the state file itself", path, limit.StateFile>>20))
	}
	text, err := io.ReadAll(transform.NewReader(file, unicode.BOMOverride(encoding.UTF8Validator)))
	if err != nil {
		err = fmt.Errorf("%s cannot be read as text (%w); save it as UTF-8", path, err)
	} else if n := countValues(text); n > limit.Values {
		err = fmt.Errorf("%s has %d values and the limit is %d; split it", path, n, limit.Values)
	}
	return stateFile{path, text}, err
}

// countValues counts the commas and objects of JSON, outside its strings. A value takes far more memory once it is decoded.
func countValues(text []byte) int {
	values, quoted := 1, false
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '\\':
			i++
		case c == '"':
			quoted = !quoted
		case (c == ',' || c == '{') && !quoted:
			values++
		}
	}
	return values
}

// checkSize refuses an import of too many tasks.
func checkSize(tasks int) error {
	if tasks > limit.Imported {
		return fmt.Errorf("there are %d tasks to import and the limit is %d; split them between files", tasks, limit.Imported)
	}
	return nil
}

func (f stateFile) decode(into any) error {
	err := json.Unmarshal(f.json, into)
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("%s is damaged or cut short at byte %d (%w); stop the program that writes it, and mend it or give an earlier copy",
			f.path, syntax.Offset, err)
	} else if err != nil {
		return fmt.Errorf("%s: %w; correct that, and import again", f.path, plainly(err))
	}
	return nil
}

// plainly words a value of the wrong type without Go's names for things.
func plainly(err error) error {
	mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err)
	switch {
	case !ok:
		return err
	case mistyped.Field == "":
		return fmt.Errorf("it is a JSON %s, where an object belongs", mistyped.Value)
	}
	return fmt.Errorf("%s cannot be a JSON %s", mistyped.Field, mistyped.Value)
}
