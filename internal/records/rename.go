package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/internal/session"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// Rename gives a client another name, and moves all that is kept under the old
// one. The database changes last, so the same call finishes one that was interrupted.
func Rename(ctx context.Context, s ship.Ship, who state.Actor, typed, title string) (Mended, error) {
	from, projects, err := s.FindClient(ctx, typed)
	if err != nil {
		return Mended{}, err
	}
	title = words.OneLine(title)
	home, to := s.Config.Home, workspace.Slug(title)
	if err := cmp.Or(limit.Length("the name", title, limit.Name), refuseRename(ctx, s, from, to), refuseBusy(ctx, s, projects)); err != nil {
		return Mended{}, err
	}
	folders := func(client string) []string {
		return append(secretsOf(home, client), home.Client(client), filepath.Join(s.Config.SourceRoot, client))
	}
	if old, next := folders(from), folders(to); from != to {
		for i := range old {
			if disk.Exists(old[i]) && disk.Exists(next[i]) {
				return Mended{}, fmt.Errorf("%s is in the way of %s; move it aside, or choose another name", next[i], old[i])
			}
		}
		for i := 0; err == nil && i < len(old); i++ {
			err = move(old[i], next[i])
		}
	}
	if err == nil {
		err = cmp.Or(home.RenameClient(from, to), session.In(home).RenameClient(from, to))
	}
	if err == nil {
		err = s.DB.Write(ctx, who, func(tx *state.Tx) error {
			err := cmp.Or(tx.RenameClient(ctx, from, to, title), note(ctx, tx, projects, "renamed", from+" to "+to))
			// A repository is stored by its real path, and a worktree by the path that was set.
			for _, root := range []string{s.Config.SourceRoot, disk.Real(s.Config.SourceRoot)} {
				err = cmp.Or(err, tx.Relocate(ctx, filepath.Join(root, from), filepath.Join(root, to)))
			}
			for _, project := range projects {
				err = cmp.Or(err, tx.SetSettled(ctx, "", project.ID)) // why a task waits may name the project
			}
			return err
		})
	}
	if err != nil {
		return Mended{}, fmt.Errorf("the rename stopped part of the way: %w; put that right, and run the same command again", err)
	}
	return reconnect(ctx, s, func(p state.Project) bool { return p.Client == to })
}

func refuseRename(ctx context.Context, s ship.Ship, from, to string) error {
	others, err := s.DB.OtherClients(ctx, from)
	workers, workersErr := queue.Queue{Ship: s}.Workers(ctx)
	_, hasOld := s.Config.Clients[from]
	_, hasNew := s.Config.Clients[to]
	switch {
	case to == "":
		return errors.New("the new name has no letter or digit; give another")
	case slices.Contains(others, to):
		return fmt.Errorf("there is a client %s already; choose another name", to)
	case hasOld && hasNew && from != to:
		return fmt.Errorf("config.toml has settings for both %s and %s; remove one of the two", from, to)
	case len(workers) > 0:
		return errors.New("workers are running, and would look for the client's profile and budget under its old name; stop them first")
	}
	return cmp.Or(err, workersErr)
}
