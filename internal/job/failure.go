package job

import (
	"fmt"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// mostQuoted is how many failed tests, and how many failed commands, have their output quoted.
const mostQuoted = 4

// evidence returns the lines that matter of a failed command: what its failed
// tests said, and where they do not explain it all, the end of its output.
func evidence(step state.Step, out *output) string {
	var parts []string
	if len(step.Failed) > 0 {
		parts = append(parts, "These tests failed: "+words.Join(step.Failed))
	}
	for _, failure := range out.report.Failures {
		if len(parts) <= mostQuoted && failure.Detail != "" && !slices.Contains(step.Known, failure.Test) {
			parts = append(parts, fmt.Sprintf("--- %s\n%s", failure.Test, failure.Detail))
		}
	}
	if out.report.Broken != "" {
		parts = append(parts, out.report.Broken)
	}
	if end := out.tail.String(); step.Unnamed && end != "" {
		parts = append(parts, "Its output ends:\n"+end)
	}
	return strings.Join(parts, "\n")
}

// Failure says why a job failed, with the lines that show it.
func Failure(job state.Job) string {
	var text strings.Builder
	text.WriteString(job.Problem)
	failed := slices.DeleteFunc(slices.Clone(job.Steps), func(step state.Step) bool { return step.Output == "" })
	for _, step := range failed[:min(len(failed), mostQuoted)] {
		if len(failed) > 1 {
			fmt.Fprintf(&text, "\n\n`%s`", step.Name)
		}
		text.WriteString(". " + limit.Clip(step.Output, limit.Note/min(len(failed), mostQuoted)))
	}
	return text.String()
}

func allReused(job state.Job) bool {
	return job.Status == state.StatusPassed && len(job.Steps) > 0 && !slices.ContainsFunc(job.Steps, func(step state.Step) bool { return !step.Reused })
}
