package job

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Evidence returns the folder of a job's screenshots.
func (r Runner) Evidence(id int64) string {
	return r.Home.Path(config.EvidenceFolder, fmt.Sprint("job-", id))
}

// Screenshot returns the path of the picture of a job's first failure, if there is one.
func (r Runner) Screenshot(job state.Job) string {
	for _, step := range job.Steps {
		if step.Problem != "" && len(step.Screenshots) > 0 {
			return filepath.Join(r.Evidence(job.ID), step.Screenshots[len(step.Screenshots)-1])
		}
	}
	return ""
}

// Shot is a screenshot: its file in the job's evidence, and what it shows.
type Shot struct{ File, Caption string }

// Shots returns a job's screenshots, in the order taken.
func Shots(job state.Job) (shots []Shot) {
	for _, step := range job.Steps {
		for _, file := range step.Screenshots {
			moment := strings.TrimSuffix(file[strings.LastIndex(file, "-")+1:], ".jpg")
			if moment == "end" || moment == "failure" {
				moment = "the " + moment
			} else {
				moment = "step " + moment
			}
			shots = append(shots, Shot{file, step.Name + ", at " + moment})
		}
	}
	return shots
}

// album copies screenshots to a job's evidence, named so that they sort in the order taken.
type album struct {
	from, to string
	count    int
}

func (a *album) file(outcome browser.Outcome) (names []string, err error) {
	if err := os.MkdirAll(a.to, 0o700); err != nil {
		return nil, err
	}
	for _, path := range outcome.Screenshots {
		picture, err := a.read(filepath.Base(path))
		if err != nil {
			return nil, fmt.Errorf("a screenshot cannot be kept: %w", err)
		}
		a.count++
		_, moment, _ := strings.Cut(filepath.Base(path), "-")
		name := fmt.Sprintf("%03d-%s-%s", a.count, workspace.Slug(limit.Clip(outcome.Name, limit.Name/2)), moment)
		if err := os.WriteFile(filepath.Join(a.to, name), picture, 0o600); err != nil {
			return nil, err
		}
		names = append(names, name)
	}
	return names, nil
}

// read takes nothing but a plain file, as the app may have put a link or a pipe in its place.
func (a *album) read(name string) ([]byte, error) {
	file, err := disk.OpenIn(a.from, name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(limit.Reader(file, limit.Screenshot))
}
