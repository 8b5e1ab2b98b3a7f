package linear

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"

	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/linearql"
)

// home has the ids of the Linear project that gets a project's issues, and of its tracker.
type home struct{ Project, Tracker string }

// seed is what the project's ids in this team are derived from. It differs between two studios whose projects have one name.
func (r *round) seed() string { return derive(r.team, r.link.ID, int64(r.link.CreatedAt)) }

// prepare finds the round's home. The first time, it makes whatever was not imported.
// The home is remembered by its team, since an import can change the id from which the seed is derived.
func (r *round) prepare(ctx context.Context) error {
	known, err := r.link.Remote(ctx, "project")
	if r.home = decode[home](known.Memo); known.RemoteID == r.team || err != nil {
		return err
	}
	if r.home, err = r.imported(ctx); err != nil {
		return err
	}
	if r.home.Project == "" {
		const longestName = 80
		r.home.Project = r.seed()
		if err := r.client.CreateProject(ctx, r.home.Project, r.team, limit.Clip(r.link.String(), longestName)); err != nil {
			return err
		}
	}
	if r.home.Tracker == "" {
		r.home.Tracker = derive(r.seed(), "tracker")
		about := "Each comment below is a hand-off: where the work stood when a session ended, and what was to come next."
		tracker := linearql.NewIssue{
			ID: r.home.Tracker, Team: r.team, Project: r.home.Project, IssueChange: linearql.IssueChange{Title: trackerTitle, Description: &about},
		}
		if _, err := r.createIssues(ctx, []linearql.NewIssue{tracker}); err != nil && !linearql.Is(err, linearql.Duplicate) {
			return err
		}
	}
	return r.link.Remember(ctx, "project", r.team, encode(r.home))
}

// imported returns the project and the tracker that gaffer import kept the ids of.
// Those may be guesses, so only what the open issues of the project's own team bear out counts.
func (r *round) imported(ctx context.Context) (found home, err error) {
	path := filepath.Join(r.box.Config.Home.Workspace(r.link.Project), workspace.LinearFile)
	text, err := workspace.ReadText(path)
	if errors.Is(err, fs.ErrNotExist) {
		return found, nil
	}
	var ids workspace.LinearIDs
	if err == nil {
		err = json.Unmarshal([]byte(text), &ids)
	}
	if err != nil {
		return found, outbox.Permanent(fmt.Errorf("cannot read %s: %w; correct or delete it", path, err))
	}
	issues, err := r.client.OpenIssues(ctx, r.team)
	for _, open := range issues {
		i := issueFrom(open)
		if isTracker(i) && (named{i.ID, i.Key}).is(ids.MetaIssueID) {
			return home{Project: i.ProjectID, Tracker: i.ID}, nil
		}
		if (named{id: i.ProjectID}).is(ids.ProjectID) {
			found.Project = i.ProjectID
		}
	}
	return found, err
}
