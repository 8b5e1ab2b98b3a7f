package records

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/accounts"
	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// Departure is what offboarding a client would remove and keep.
type Departure struct {
	Client   string
	Projects []state.Project
	// Going includes unmerged work only if that was asked for.
	Going, Staying []ship.Remnant
	Secrets        []string
}

// PlanDeparture changes nothing. With discard, worktrees that hold unmerged work go too.
func PlanDeparture(ctx context.Context, s ship.Ship, typed string, discard bool) (d Departure, err error) {
	if d.Client, d.Projects, err = s.FindClient(ctx, typed); err != nil {
		return d, err
	}
	if err := refuseBusy(ctx, s, d.Projects); err != nil {
		return d, err
	}
	for _, project := range d.Projects {
		_ = s.Notice(ctx, state.Gaffer, project) // what cannot be shown to be merged counts as unmerged
		remnants, err := s.Remnants(ctx, project)
		evidence, evidenceErr := evidenceOf(ctx, s, project)
		if err := cmp.Or(err, evidenceErr); err != nil {
			return d, err
		}
		for _, r := range append(remnants, evidence...) {
			if r.Kind == ship.Worktree && r.Needed != "" && !discard {
				d.Staying = append(d.Staying, r)
			} else {
				d.Going = append(d.Going, r)
			}
		}
	}
	d.Secrets = slices.DeleteFunc(secretsOf(s.Config.Home, d.Client), func(path string) bool { return !disk.Exists(path) })
	return d, nil
}

// evidenceOf returns the screenshots and other evidence of a project's jobs and runs.
func evidenceOf(ctx context.Context, s ship.Ship, project state.Project) (found []ship.Remnant, err error) {
	rows, err := s.DB.ProjectLogs(ctx, project.ID)
	own := map[config.LogName]bool{}
	for _, row := range rows {
		own[config.LogName{Kind: row.Kind, ID: row.ID}] = true
	}
	for _, name := range evidenceNames(string(s.Config.Home)) {
		if log := config.ParseLogName(path.Base(name)); own[config.LogName{Kind: log.Kind, ID: log.ID}] {
			found = append(found, ship.Remnant{Kind: ship.Evidence, Path: s.Config.Home.Path(name)})
		}
	}
	return found, err
}

// secretsOf returns the file of a client's own tokens, and the folder of its projects'.
func secretsOf(home config.Home, client string) []string {
	file := accounts.Scope{Client: client}.File(home)
	return []string{file, strings.TrimSuffix(file, ".env")}
}

// Offboard pauses the client's unattended work, and removes what the plan lists and no more.
func (d Departure) Offboard(ctx context.Context, s ship.Ship, who state.Actor) (c ship.Collected, err error) {
	if err := refuseBusy(ctx, s, d.Projects); err != nil {
		return c, err
	}
	err = s.DB.Write(ctx, who, func(tx *state.Tx) error {
		return cmp.Or(tx.PutPause(ctx, d.Client, "the client was offboarded", 0), note(ctx, tx, d.Projects, "offboarded", ""))
	})
	if err != nil {
		return c, err
	}
	c.Kept = d.Staying
	for _, r := range d.Going {
		c.Free(ctx, r)
	}
	for _, path := range d.Secrets {
		err = cmp.Or(err, os.RemoveAll(path))
	}
	return c, err
}

func refuseBusy(ctx context.Context, s ship.Ship, projects []state.Project) error {
	for _, project := range projects {
		if busy, err := s.Busy(ctx, project); busy || err != nil {
			return cmp.Or(err, fmt.Errorf("checks or agents are at work on %s; wait for them, or run gaffer stop", project))
		}
	}
	return nil
}

func note(ctx context.Context, tx *state.Tx, projects []state.Project, kind, detail string) (err error) {
	for _, project := range projects {
		err = cmp.Or(err, tx.Record(ctx, state.Event{ProjectID: project.ID, Kind: kind, Detail: detail}))
	}
	return err
}
