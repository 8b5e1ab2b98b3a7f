package tools

import (
	"context"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

type onboardIn struct {
	Client       string   `json:"client"`
	Project      string   `json:"project,omitempty" jsonschema:"The bare name"`
	Repo         string   `json:"repo,omitempty" jsonschema:"Path, or URL to clone. Absent: a new repository"`
	Brief        string   `json:"brief,omitempty"`
	Architecture string   `json:"architecture,omitempty"`
	Checks       []string `json:"checks,omitempty" jsonschema:"Shell commands. Absent: detected"`
	Kind         string   `json:"kind,omitempty" jsonschema:"software, hardware or hybrid"`
	Public       *bool    `json:"public,omitempty" jsonschema:"Outsiders use it. Default true"`
}

type onboardOut struct {
	Project   string   `json:"project"`
	Workspace string   `json:"workspace"`
	Repo      string   `json:"repo"`
	Setup     []string `json:"setup,omitempty"`
	Checks    []string `json:"checks,omitempty"`
	Missing   []string `json:"missing,omitempty" jsonschema:"What stands between the project and its first claim"`
	Next      string   `json:"next"`
}

func onboardClient() Tool {
	return define(Tool{
		Name:        "onboard_client",
		Description: "Set up a client's project from its Markdown brief and architecture. Call again for another project.",
		Destructive: true,
		Rest:        `read_document {kind: "config"} has the rest`,
	}, func(ctx context.Context, c *Call, in onboardIn) (out onboardOut, err error) {
		if in.Repo, err = studio.Anchor(in.Repo, c.Folder); err != nil {
			return out, err
		}
		project, settings, err := c.Ship.Onboard(ctx, c.Who, studio.Engagement(in))
		if err != nil {
			return out, err
		}
		out = onboardOut{Project: project.String(), Workspace: c.Ship.Config.Home.Workspace(project), Repo: project.Repo, Next: "plan_sprint or enqueue_task"}
		for _, setup := range settings.Setup {
			out.Setup = append(out.Setup, setup.Run)
		}
		for _, check := range settings.Checks {
			out.Checks = append(out.Checks, check.Run)
		}
		if len(out.Checks) == 0 {
			out.Missing = append(out.Missing, "there are no checks, and nothing is committed without one; call onboard_client again with checks")
		}
		if _, err := c.Ship.ReadDocument(ctx, project, gate.ArchitectureFile, ""); err != nil {
			out.Missing = append(out.Missing, `there is no architecture to sign; write it with write_document {kind: "architecture", body}`)
		}
		policy, err := c.Ship.Current(ctx, project)
		if err != nil {
			return out, err
		}
		shut, err := policy.Unsigned(ctx, state.Task{})
		for _, result := range shut {
			out.Missing = append(out.Missing, result.Why)
		}
		if len(out.Missing) > 0 {
			out.Next = "deal with each item of missing"
		}
		return out, err
	})
}
