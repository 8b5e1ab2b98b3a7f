package slack

import (
	"cmp"
	"context"
	"errors"
	"slices"

	api "github.com/slack-go/slack"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

// pressed returns the request whose button a payload from Slack presses, or zero if it is anything else.
func (s *Service) pressed(ctx context.Context, payload api.InteractionCallback) (state.SlackRequest, error) {
	actions := payload.ActionCallback.BlockActions
	if payload.Type != api.InteractionTypeBlockActions || len(actions) != 1 || actions[0].ActionID != approveAction && actions[0].ActionID != rejectAction {
		return state.SlackRequest{}, nil
	}
	return state.Optional(s.box.DB.SlackRequest(ctx, actions[0].Value))
}

// storePress keeps a press for whichever process has the project's settings. Slack
// allows three seconds for the answer, which is too few to wait for a signature.
func (s *Service) storePress(ctx context.Context, r state.SlackRequest, payload api.InteractionCallback) error {
	return s.box.DB.Write(ctx, state.Gaffer, func(tx *state.Tx) error {
		return cmp.Or(tx.AddSlackPress(ctx, state.AddSlackPressParams{
			RequestID: r.ID, UserID: payload.User.ID, Approves: payload.ActionCallback.BlockActions[0].ActionID == approveAction,
			Channel: payload.Container.ChannelID, Ts: payload.Container.MessageTs,
		}), tx.Post(ctx, Name, r.ProjectID, r.TaskID, tx.Now))
	})
}

// answerPresses acts on those kept for a task, or for the project.
func (t *turn) answerPresses(ctx context.Context, task state.Task) error {
	presses, err := t.DB.SlackPresses(ctx, t.link.ID, task.ID)
	for i := 0; err == nil && i < len(presses); i++ {
		if err = t.answer(ctx, presses[i], task); err == nil {
			err = t.write(ctx, func(tx *state.Tx) error { return tx.DropSlackPress(ctx, presses[i].ID) })
		}
	}
	if len(presses) > 0 && err == nil {
		t.policy, err = t.Current(ctx, t.policy.Project) // a signed brief may have changed the gates
	}
	return err
}

func (t *turn) answer(ctx context.Context, press state.SlackPress, task state.Task) error {
	r, err := t.DB.SlackRequest(ctx, press.RequestID)
	if err == nil && !r.Closed {
		err = t.ask(ctx, r, task) // which finds the message, if the answer to posting it was lost
	}
	at, _, failed := t.posted(ctx, requestName(r))
	// A button counts only on the message that showed the content.
	if err = cmp.Or(err, failed); err != nil || at != (place{channel: press.Channel, ts: press.Ts}) {
		return err
	}
	unsigned := t.sign(ctx, press, r, task)
	if unsigned == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	m := message{head: "Nothing was signed", body: t.quote(ctx, unsigned.Error())}
	// Such a notice lasts only while its reader is there, so it gets one try.
	_, _ = t.app.client().PostEphemeralContext(ctx, at.channel, press.UserID, m.option("", ""))
	return nil
}

// sign takes a press as a person's signature on what the request showed, or says why it is none.
func (t *turn) sign(ctx context.Context, press state.SlackPress, r state.SlackRequest, task state.Task) error {
	if !slices.Contains(t.approvers(), press.UserID) {
		return errors.New("you are not listed as an approver; whoever runs gaffer can add you with: gaffer connect slack")
	}
	last, err := state.Optional(t.DB.LastSignature(ctx, t.link.ID, r.TaskID, r.Gate))
	if err != nil {
		return err
	}
	if r.Closed || r.Shown == "" || last.ID != r.SignatureID {
		return errors.New("that request has been answered, or is out of date")
	}
	who := state.Actor{Door: Name + " " + press.UserID, Person: true}
	policy, g, work, err := t.AtGate(ctx, who, t.policy.Project, task, r.Gate)
	if err != nil {
		return err
	}
	decision := gate.Decision{Verdict: state.VerdictApproved, Seal: r.Seal, Env: r.Env}
	if !press.Approves {
		decision.Verdict, decision.Notes = state.VerdictBlocked, "rejected in Slack"
	}
	return policy.Sign(ctx, who, g, work, decision)
}
