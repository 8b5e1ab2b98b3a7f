package config

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

// The folders of a home that hold what jobs and runs leave.
const (
	RunsFolder     = "runs"
	EvidenceFolder = "evidence"
)

// Runs returns the folder of logs and transcripts, or a path in it.
func (h Home) Runs(names ...string) string { return h.Path(RunsFolder, filepath.Join(names...)) }

// Logs lists the logs and transcripts. A folder among them belongs to an agent at work, holds its token, and is left out.
func (h Home) Logs() (files []fs.FileInfo) {
	entries, _ := os.ReadDir(h.Runs()) // absent until the first job
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && info.Mode().IsRegular() {
			files = append(files, info)
		}
	}
	return files
}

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

// JobLog returns the name of a job's whole output.
func JobLog(id int64) LogName { return LogName{"job", id, ".log"} }
