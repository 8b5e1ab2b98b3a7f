package gate

import (
	"context"

	"github.com/gaffer-mcp/gaffer/state"
)

// A batch is some tasks that are being requeued together. What one of them asks
// for is read for all, since a query costs more than the row that it finds.
type batch struct {
	ids state.List[state.TaskID]
	// signatures has each task's last one, for the gates that have been asked about.
	signatures map[string]map[state.TaskID]*state.Signature
	// dependent has those that depend on something, once that has been asked.
	dependent map[state.TaskID]bool
}

// about returns the policy as it reads for these tasks, and no other. Nothing may be signed meanwhile.
func (p *Policy) about(tasks []state.Task) *Policy {
	about := *p
	about.batch = &batch{signatures: map[string]map[state.TaskID]*state.Signature{}}
	for i := range tasks {
		about.batch.ids = append(about.batch.ids, tasks[i].ID)
	}
	return &about
}

// lastSignature returns the zero signature if there is none. The project's own gates have the task 0.
func (p *Policy) lastSignature(ctx context.Context, task state.TaskID, gate string) (state.Signature, error) {
	if p.batch == nil || task == 0 {
		return state.Optional(p.q.LastSignature(ctx, p.Project.ID, task, gate))
	}
	last, read := p.batch.signatures[gate]
	if !read {
		oldestFirst, err := p.q.SignaturesOfAll(ctx, p.Project.ID, gate, p.batch.ids)
		if err != nil {
			return state.Signature{}, err
		}
		last = make(map[state.TaskID]*state.Signature, len(p.batch.ids))
		for i := range oldestFirst {
			last[oldestFirst[i].TaskID] = &oldestFirst[i]
		}
		p.batch.signatures[gate] = last
	}
	if last[task] == nil {
		return state.Signature{}, nil
	}
	return *last[task], nil
}

func (p *Policy) needs(ctx context.Context, task state.TaskID) ([]state.Task, error) {
	if p.batch != nil && p.batch.dependent == nil {
		ids, err := p.q.DependentAmong(ctx, p.batch.ids)
		if err != nil {
			return nil, err
		}
		p.batch.dependent = map[state.TaskID]bool{}
		for _, id := range ids {
			p.batch.dependent[id] = true
		}
	}
	if p.batch != nil && !p.batch.dependent[task] {
		return nil, nil
	}
	return p.q.Needs(ctx, task)
}
