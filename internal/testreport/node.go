package testreport

import (
	"bufio"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
)

// Once a test in a file has failed, node --test says nothing if the file's process ends early.
// Nor does its JUnit XML have the failure of a suite's hook, or of a test with others inside it. This script tells of both.
//
//go:embed watch.cjs
var watchScript []byte

// Watch prepares a scratch folder for [Report.Watched], if the command ends in node --test.
// It returns the settings to add to env, the command's environment.
func Watch(checkout fs.FS, folder, command string, env []string, scratch string) ([]string, error) {
	if r := (reading{checkout: checkout, folder: path.Clean(folder)}); r.command(command) != nil || !r.node {
		return nil, nil //nolint:nilerr // that is for [Report.Doubt] to tell
	}
	options := "NODE_OPTIONS="
	for _, setting := range env {
		if strings.HasPrefix(setting, "NODE_OPTIONS=") {
			options = setting
		}
	}
	script := filepath.Join(disk.Real(scratch), "watch.cjs")
	return []string{fmt.Sprintf("%s --require %q", options, script)}, os.WriteFile(script, watchScript, 0o600)
}

// Watched reads what the script saw, from the folder that [Watch] prepared.
func (r *Report) Watched(scratch string) {
	notes, err := disk.OpenIn(scratch, "watched")
	if err != nil {
		return
	}
	defer notes.Close()
	open, lines := map[string]int{}, bufio.NewScanner(limit.Reader(notes, limit.JUnit))
	for lines.Scan() {
		switch event, name, _ := strings.Cut(lines.Text(), " "); event {
		case "began":
			open[name]++
		case "ended":
			open[name]--
		default:
			r.broke(limit.Clip(name, limit.Title)+" failed outside the tests in it", "")
		}
	}
	r.watched = len(open) > 0 && lines.Err() == nil
	for _, file := range slices.Sorted(maps.Keys(open)) {
		if open[file] > 0 {
			r.broke(fmt.Sprintf("%s crashed, hung, or was ended by process.exit or --test-force-exit, so some of its tests may not have run", limit.Clip(file, limit.Title)), "")
		}
	}
}

var errUnwatched = errors.New("gaffer could not see each test file run to its end, which needs a process for each file and $NODE_OPTIONS passed on")
