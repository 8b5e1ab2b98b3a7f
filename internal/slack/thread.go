package slack

import (
	"context"
	"errors"
	"strings"

	"github.com/gaffer-mcp/gaffer/state"
)

// topic is what a thread is about: a sprint, or a task that stands alone. The zero topic is the channel itself.
type topic struct{ name, title string }

func (t *turn) topicOf(ctx context.Context, task state.Task) (topic, error) {
	switch {
	case task.ID == 0:
		return topic{}, nil
	case task.SprintID == 0:
		return topic{name: task.ID.String(), title: task.Title}, nil
	}
	sprint, err := t.DB.Sprint(ctx, task.SprintID)
	return topic{name: sprint.Name(), title: sprint.Goal}, err
}

// topicIn reads the detail of a sprint's own event, which is the sprint's name and then any more after a colon.
func (t *turn) topicIn(ctx context.Context, detail string) (_ topic, more string, err error) {
	name, more, _ := strings.Cut(detail, ": ")
	sprint, err := t.SprintOf(ctx, t.policy.Project, name)
	return topic{name: sprint.Name(), title: sprint.Goal}, more, err
}

// thread returns the ts of a topic's thread, which it starts if need be.
func (t *turn) thread(ctx context.Context, about topic) (string, error) {
	if about.name == "" {
		return "", nil
	}
	root, _, err := t.posted(ctx, about.name)
	if root.ts == "" && err == nil {
		root, err = t.post(ctx, about.name, "", message{head: t.link.String() + " " + about.name, body: t.quote(ctx, about.title)})
	}
	return root.ts, err
}

// reply posts in a topic's thread. If somebody has deleted that, it starts another.
func (t *turn) reply(ctx context.Context, about topic, name string, m message) error {
	for again := true; ; again = false {
		thread, err := t.thread(ctx, about)
		if err == nil {
			_, err = t.post(ctx, name, thread, m)
		}
		if why, _ := errors.AsType[refusal](err); !again || why.code != "cannot_reply_to_message" && why.code != "thread_not_found" {
			return err
		}
		if err := t.link.Remember(ctx, about.name, "", ""); err != nil {
			return err
		}
	}
}
