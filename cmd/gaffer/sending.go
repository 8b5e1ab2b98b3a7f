package main

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/github"
	"github.com/gaffer-mcp/gaffer/internal/linear"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/slack"
)

// services lists the outside services.
func services() []outbox.Maker {
	return []outbox.Maker{
		func(box *outbox.Outbox) outbox.Service { return linear.New(box) },
		func(box *outbox.Outbox) outbox.Service { return github.New(box) },
		func(box *outbox.Outbox) outbox.Service { return slack.New(box) },
	}
}

// inBackground starts the outbox of a command that keeps running. stop waits for it to end.
func inBackground(ctx context.Context, s ship.Ship) (_ *outbox.Outbox, stop func()) {
	box := outbox.New(s, services()...)
	ctx, cancel := context.WithCancel(ctx)
	done := make(chan struct{})
	go func() {
		defer close(done)
		box.Run(ctx)
	}()
	return box, func() { cancel(); <-done }
}

// whileSending runs unattended work with the outbox beside it, and then sends
// what the work left, since no other gaffer may be running.
func whileSending(command *cobra.Command, s ship.Ship, work func() error) error {
	const patiently = time.Minute
	box, stop := inBackground(command.Context(), s)
	defer stop()
	return drainAfter(command, box, patiently, patiently, work)
}

// thenDrain adapts a short command that changes things. Once it has answered,
// it gives the services a few seconds; the rest waits for the next gaffer.
func thenDrain(do func(*cobra.Command, ship.Ship, []string) error) runFunc {
	const briefly = 5 * time.Second
	return withStudio(func(command *cobra.Command, s ship.Ship, args []string) error {
		return drainAfter(command, outbox.New(s, services()...), briefly, briefly/10, func() error { return do(command, s, args) })
	})
}

// drainAfter runs do, and then sends for at most the time allowed. A sender that
// keeps its turn for longer than patience will come to these rows itself.
func drainAfter(command *cobra.Command, box *outbox.Outbox, allowed, patience time.Duration, do func() error) error {
	_ = box.Connect(command.Context()) // Drain meets the same error, and reports it
	err := do()
	ctx, cancel := context.WithTimeout(command.Context(), allowed)
	defer cancel()
	if err := box.Drain(proc.WithPatience(ctx, patience)); err != nil && !errors.Is(err, proc.ErrRunning) {
		complain(command, fmt.Errorf("updates are held up: %w", err))
	}
	return err
}
