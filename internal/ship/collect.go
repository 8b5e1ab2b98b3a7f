package ship

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/state"
)

// Collected is the outcome of a clean-up.
type Collected struct {
	// Kept leaves out logs.
	Freed, Kept []Remnant
	Bytes       int64
}

// Free removes a remnant, or else keeps it with the reason.
func (c *Collected) Free(ctx context.Context, r Remnant) {
	size := r.Size()
	if err := r.Remove(ctx); err != nil {
		r.Needed = err.Error()
		c.Kept = append(c.Kept, r)
		return
	}
	c.Freed, c.Bytes = append(c.Freed, r), c.Bytes+size
}

// Collect removes the worktrees, logs and caches that are finished with and have lain idle for so long.
func (s Ship) Collect(ctx context.Context, idle time.Duration) (c Collected, err error) {
	projects, err := s.DB.Projects(ctx)
	for _, project := range projects {
		err = errors.Join(err, s.collect(ctx, project, state.Now().Add(-idle), &c))
	}
	s.rotate(ctx, &c)
	return c, err
}

func (s Ship) collect(ctx context.Context, project state.Project, before state.Time, c *Collected) error {
	// A delivery uses gaffer's own checkout, also between its jobs.
	unlock, err := s.lockDelivery(proc.WithPatience(ctx, 0), project)
	delivering := err != nil
	if !delivering {
		defer unlock()
	}
	remnants, err := s.Remnants(ctx, project)
	active, activeErr := s.DB.ActiveSince(ctx, project.ID, before)
	live, liveErr := s.DB.LiveClaims(ctx, project.ID)
	if err := cmp.Or(err, activeErr, liveErr); err != nil {
		return err
	}
	for _, r := range remnants {
		if r.Kind == Cache && (delivering || active || len(live) > 0) {
			r.Needed = project.String() + " has work under way"
		}
		switch info, err := os.Lstat(r.Path); {
		case r.Needed != "" && r.Kind != Log:
			c.Kept = append(c.Kept, r)
		case r.Needed == "" && err == nil && !info.ModTime().After(before.Add(time.Millisecond).Local()):
			c.Free(ctx, r)
		}
	}
	return nil
}

// rotate deletes old logs and transcripts of any work, and the oldest of the rest while they take too much room.
func (s Ship) rotate(ctx context.Context, c *Collected) {
	files := s.Config.Home.Logs()
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	var total int64
	for _, file := range files {
		if total += file.Size(); total > limit.Logs || time.Since(file.ModTime()) > limit.Kept {
			c.Free(ctx, Remnant{Kind: Log, Path: s.Config.Home.Runs(file.Name())})
		}
	}
}

// collectDaily is the routine clean-up of a home that runs no workers. What it fails to remove waits for the next time.
func (s Ship) collectDaily(ctx context.Context) {
	if !disk.Daily(s.Config.Home.Path("collected")) {
		return
	}
	_, _ = s.Collect(ctx, limit.Kept)
}

// tidy removes the worktrees of a task that has just been merged, except any that still hold something.
func (s Ship) tidy(ctx context.Context, project state.Project, id state.TaskID) error {
	task, err := s.DB.Task(ctx, id)
	if err != nil {
		return err
	}
	claims, err := s.DB.TaskClaims(ctx, id)
	for _, claim := range claims {
		if r := s.worktreeOf(ctx, project, task, claim); r.Needed == "" {
			_ = r.Remove(ctx) // gaffer gc says why one stays
		}
	}
	return err
}
