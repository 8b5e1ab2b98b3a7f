package runner

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/prompts"
	"github.com/gaffer-mcp/gaffer/state"
)

// writePrompt gives the job as JSON, so that no text in it can pass for an instruction's.
func (a assignment) writePrompt(launch *claude.Launch) error {
	job, err := json.MarshalIndent(a.job, "", "  ")
	if err != nil {
		return err
	}
	launch.Prompt = fmt.Sprintf("%s\n<job>\n%s\n</job>\n", prompts.Phase(a.phase, a.task.Tags), job)
	if a.lastTime != "" {
		launch.Prompt += fmt.Sprintf("\nAn earlier attempt at this phase ended with: %q\n", a.lastTime)
	}
	if a.form != nil {
		launch.Schema, err = json.Marshal(a.form)
	}
	return err
}

// houseRules returns the CLAUDE.md files of a task's base, never those that its agent may have edited.
func houseRules(ctx context.Context, policy *gate.Policy, task state.Task) (rules string, err error) {
	_, base, err := policy.Target(ctx, task)
	if err != nil {
		return "", err
	}
	for _, name := range []string{"CLAUDE.md", ".claude/CLAUDE.md"} {
		if text := policy.Repo().File(ctx, base, name); text != "" {
			rules += "\n## The repository's " + name + "\n\n" + limit.Clip(text, limit.Text) + "\n"
		}
	}
	return rules, nil
}
