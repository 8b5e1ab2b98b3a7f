package runner

import (
	"cmp"
	"context"
	"errors"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/queue"
	"github.com/gaffer-mcp/gaffer/state"
)

const (
	// Workers look for a sign of new work, by one indexed read, soon after any
	// process writes to the database. A write shows only once it is committed, so
	// they look again at growing intervals.
	soonestPulse, slowestPulse = 4 * time.Millisecond, 500 * time.Millisecond
	// roundEvery is how often they look for what leaves no sign: a pause that is
	// over, a worker that has died, a branch that a person has merged.
	roundEvery = 5 * time.Second
)

// Work runs workers until ctx ends. The tasks that they have then are left for
// the next workers to take up, with their files.
func (r *Runner) Work(ctx context.Context, slots int, detached bool) error {
	err := r.DB.Write(ctx, r.who, func(tx *state.Tx) error {
		listed, err := tx.Workers(ctx)
		for _, w := range listed {
			if !proc.Alive(w.Process) {
				err = cmp.Or(err, tx.DropWorkers(ctx, w.Process))
			}
		}
		return cmp.Or(err, tx.PutWorkers(ctx, r.who.Window, int64(slots), detached))
	})
	if err != nil {
		return err
	}
	var crew sync.WaitGroup
	defer crew.Wait()
	crew.Go(func() { r.KeepRenewing(ctx, r.who.Window) })

	d := dispatcher{Runner: r, slots: slots, rota: queue.NewRota(), crew: &crew, freed: make(chan state.TaskID, slots)}
	d.loop(ctx)
	return nil
}

// dispatcher hands tasks to workers. Only its loop touches it.
type dispatcher struct {
	*Runner
	slots int
	rota  *queue.Rota
	crew  *sync.WaitGroup
	freed chan state.TaskID
	// fetched is when the origins were last asked about merges.
	fetched time.Time
}

func (d *dispatcher) loop(ctx context.Context) {
	round, daily, written := time.Tick(roundEvery), time.Tick(24*time.Hour), d.watchWrites(ctx)
	interval, pulse := soonestPulse, time.NewTimer(soonestPulse)
	var seen state.PulseRow
	d.cleanUp(ctx)
	for err := d.dispatch(ctx); ctx.Err() == nil; {
		if err != nil {
			d.Log.Error("workers could not look for work", "error", err)
		}
		select {
		case <-ctx.Done():
		case id := <-d.freed:
			delete(d.rota.Busy, id)
			err = d.dispatch(ctx)
		case <-round:
			err = cmp.Or(d.noticeMerges(ctx), d.dispatch(ctx))
		case <-daily:
			d.cleanUp(ctx)
		case <-written:
			if interval > soonestPulse {
				interval = soonestPulse
				pulse.Reset(interval)
			}
		case <-pulse.C:
			interval = min(interval*3/2, slowestPulse)
			pulse.Reset(interval)
			var now state.PulseRow
			// Without a deadline, the read starts no goroutine to watch for one.
			if now, err = d.DB.Pulse(context.WithoutCancel(ctx)); now != seen {
				seen, err = now, d.dispatch(ctx)
			}
		}
	}
}

// watchWrites reports writes to the database's log. Without it, new work is only noticed later.
func (d *dispatcher) watchWrites(ctx context.Context) <-chan fsnotify.Event {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	context.AfterFunc(ctx, func() { _ = watcher.Close() })
	// Only the log: on macOS a watch opens the file, and closing the database itself would drop SQLite's locks.
	_ = watcher.Add(d.Config.Home.Database() + "-wal")
	return watcher.Events
}

// dispatch fills the free slots: first with the tasks of workers that died, then from the queue.
func (d *dispatcher) dispatch(ctx context.Context) error {
	if err := d.closeDeadRuns(ctx); err != nil || len(d.rota.Busy) == d.slots {
		return err
	}
	claims, err := d.DB.WorkerClaims(ctx)
	if err != nil {
		return err
	}
	for _, claim := range claims {
		if _, busy := d.rota.Busy[claim.TaskID]; busy || claim.InGoal || len(d.rota.Busy) == d.slots || !d.abandoned(claim.Holder) {
			continue
		}
		project, err := d.DB.Project(ctx, claim.ProjectID)
		if err != nil {
			return err
		}
		if paused, err := d.Paused(ctx, project); paused == "" && err == nil {
			d.start(ctx, queue.Pick{Project: project, Task: claim.TaskID})
		}
	}
	for len(d.rota.Busy) < d.slots {
		pick, found, err := d.Next(ctx, d.rota)
		if !found {
			return err
		}
		d.start(ctx, pick)
	}
	return nil
}

func (d *dispatcher) start(ctx context.Context, pick queue.Pick) {
	d.rota.Assign(pick)
	d.crew.Go(func() {
		defer func() { d.freed <- pick.Task }()
		err := d.workOn(ctx, pick.Project, pick.Task, "")
		if halt, ok := errors.AsType[queue.Halt](err); ok {
			d.Log.Warn("unattended work is paused", "scope", halt.Pause.Scope, "reason", halt.Reason)
			err = d.Pause(ctx, d.who, *halt.Pause)
		}
		if err != nil && ctx.Err() == nil {
			d.Log.Error("a worker met a fault", "task", pick.Task, "error", err)
			proc.Sleep(ctx, roundEvery) // the task may come straight back
		}
	})
}

// noticeMerges frees the tasks that wait for a merge or for room in review.
// Only projects with such tasks cost a call to git, and the origin is asked far less often.
func (d *dispatcher) noticeMerges(ctx context.Context) error {
	const fetchEvery = 2 * time.Minute
	projects, err := d.DB.ProjectsAwaitingMerges(ctx)
	fetch := time.Since(d.fetched) > fetchEvery
	if fetch {
		d.fetched = time.Now()
	}
	for _, project := range projects {
		// The project's own status reports a repository that cannot be read.
		if fetch {
			d.crew.Go(func() { _, _ = d.CatchUp(ctx, project) })
		} else {
			_ = d.Notice(ctx, state.Gaffer, project)
		}
	}
	return cmp.Or(err, d.Recover(ctx))
}
