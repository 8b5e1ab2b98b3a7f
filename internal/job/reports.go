package job

import (
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/testreport"
)

// reports are the JUnit files that one command may write: one in a scratch
// folder of its own, and those in the checkout that match a pattern.
type reports struct {
	scratch, checkout, pattern string
	// before has the files that an earlier run left, which say nothing of this one.
	before map[string]time.Time
}

const reportName = "junit.xml"

func expectReports(checkout, pattern string) (r reports, err error) {
	r = reports{checkout: checkout, pattern: pattern, before: matching(checkout, pattern)}
	r.scratch, err = os.MkdirTemp("", "gaffer-report-")
	return r, err
}

func (r reports) setting() string { return "GAFFER_JUNIT=" + filepath.Join(r.scratch, reportName) }

func (r reports) read(into *testreport.Report) {
	readReport(r.scratch, reportName, into)
	into.Watched(r.scratch)
	now := matching(r.checkout, r.pattern)
	for _, name := range slices.Sorted(maps.Keys(now)) {
		if !now[name].Equal(r.before[name]) {
			readReport(r.checkout, name, into)
		}
	}
}

func matching(dir, pattern string) map[string]time.Time {
	found := map[string]time.Time{}
	if pattern == "" {
		return found
	}
	// A file that cannot be read names no failure, and so excuses none.
	_ = doublestar.GlobWalk(os.DirFS(dir), pattern, func(name string, entry fs.DirEntry) error {
		if info, err := entry.Info(); err == nil {
			found[name] = info.ModTime()
		}
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithNoFollow())
	return found
}

// readReport takes only a regular file inside dir, since an agent's code may have made it.
func readReport(dir, name string, into *testreport.Report) {
	if file, err := disk.OpenIn(dir, name); err == nil {
		defer file.Close()
		into.JUnit(name, file)
	}
}
