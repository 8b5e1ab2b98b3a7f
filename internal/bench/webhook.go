package main

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/fake/linear"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// measureWebhook times the answer to a signed assignment, then sends a burst and counts the tasks.
func measureWebhook(b *bench) table {
	const burst, senders = 1000, 20
	w := b.studio().With("LINEAR_WEBHOOK_SECRET="+linear.Secret, "AUTOPILOT_BOT_USER_ID="+linear.Bot)
	server, bare := w.Serve(), b.startBareHook()
	door := server.Connect(rig.Client{})
	// awaitTasks returns the number of tasks once that is want, or has stopped growing.
	awaitTasks := func(want int) (have int) {
		for grew := time.Now(); have < want && time.Since(grew) < 10*time.Second; time.Sleep(10 * time.Millisecond) {
			if now := door.Call("list_tasks", rig.Args{"limit": 1}).Int("total"); now > have {
				have, grew = now, time.Now()
			}
		}
		return have
	}
	post := func(url string) probe { return timed(func(round int) { b.must(assign(url, round)) }) }
	// Each task is filed before the next sample, so that gaffer's work slows neither receiver.
	times := b.interleave(post(server.URL), post(bare), timed(func(round int) { awaitTasks(round + 1) }))

	before, start := b.rounds+1, time.Now()
	failures := make([]error, burst)
	var sending sync.WaitGroup
	for sender := range senders {
		sending.Go(func() {
			for n := sender; n < burst; n += senders {
				failures[n] = assign(server.URL, before+n)
			}
		})
	}
	sending.Wait()
	answered, filed := time.Since(start), awaitTasks(before+burst)-before
	if err := errors.Join(failures...); err != nil || filed != burst {
		b.Fatalf("a burst of %d webhooks made %d tasks: %v", burst, filed, err)
	}
	return table{
		{"Webhook", "gaffer", "bare handler", "gaffer ÷ bare"},
		{"one, stored and answered", millis(times[0]), millis(times[1]), ratio(times[0], times[1])},
		{fmt.Sprintf("%d from %d senders, all answered", burst, senders), millis(answered), "", ""},
		{fmt.Sprintf("the same, until %d are tasks", filed), millis(time.Since(start)), "", ""},
	}
}

func (b *bench) startBareHook() (url string) {
	command := rig.New(b).Command(rig.Build(b, "./internal/bench/barehook"))
	output, err := command.StdoutPipe()
	if err = errors.Join(err, command.Start()); err != nil {
		b.Fatalf("barehook: %v", err)
	}
	b.Cleanup(func() { _, _ = command.Process.Kill(), command.Wait() })
	if _, err := fmt.Fscanln(output, &url); err != nil {
		b.Fatalf("barehook gave no address: %v", err)
	}
	return url
}

// assign sends the event of the nth issue being given to the bot.
func assign(server string, n int) error {
	body := fmt.Appendf(nil, `{"type": "Issue", "action": "create", "webhookTimestamp": %d, "data": {"id": "issue-%d", "identifier": "ENG-%[2]d",
		"title": %q, "description": "- [ ] %s", "assigneeId": %q, "state": {"type": "unstarted"}}}`,
		time.Now().UnixMilli(), n, title(n), criterion, linear.Bot)
	request, err := http.NewRequest(http.MethodPost, server+"/webhook", bytes.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Linear-Signature", linear.Sign(linear.Secret, body))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return fmt.Errorf("webhook %d: %s", n, response.Status)
	}
	return nil
}
