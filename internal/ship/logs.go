package ship

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

// A LogName is the name of a log, a transcript or a folder of evidence: job-12.log is job, 12 and .log.
type LogName struct {
	Kind string
	ID   int64
	Rest string
}

// ParseLogName reads the name of an entry in the home's runs or evidence. Any other has no ID.
func ParseLogName(name string) LogName {
	kind, numbered, _ := strings.Cut(name, "-")
	rest := strings.TrimLeft(numbered, "0123456789")
	id, _ := strconv.ParseInt(strings.TrimSuffix(numbered, rest), 10, 64)
	return LogName{kind, id, rest}
}

func (n LogName) String() string { return fmt.Sprint(n.Kind, "-", n.ID, n.Rest) }

func (s Ship) logs(ctx context.Context, project state.Project) (logs []Remnant, err error) {
	rows, err := s.DB.ProjectLogs(ctx, project.ID)
	needed := map[LogName]string{}
	for _, row := range rows {
		name := LogName{Kind: row.Kind, ID: row.ID}
		if needed[name] = ""; !row.Finished {
			needed[name] = "its work is not merged"
		}
	}
	for _, file := range logFiles(s.Config.Home) {
		name := ParseLogName(file.Name())
		if why, ok := needed[LogName{Kind: name.Kind, ID: name.ID}]; ok {
			logs = append(logs, Remnant{Kind: Log, Path: s.Config.Home.Path("runs", file.Name()), Needed: why})
		}
	}
	return logs, err
}

func logFiles(home config.Home) (files []fs.FileInfo) {
	entries, _ := os.ReadDir(home.Path("runs")) // absent until the first job
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	return files
}
