package rig

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Args is the input of a tool call.
type Args = map[string]any

// A Door is a way to call gaffer's tools: [World.CLI], [World.Stdio] or [Server.Connect].
type Door interface {
	// Call makes a call that must succeed.
	Call(tool string, args Args) Result
	// Refused makes a call that must be refused with each of the wanted texts.
	Refused(tool string, args Args, want ...string)
	// Try makes a call that may be refused, and is safe in any goroutine.
	// An error means that the door itself failed.
	Try(tool string, args Args) (Result, error)
}

// door builds the forms of a call on one way to send it.
type door struct {
	t    T
	send func(tool string, args Args) (Result, error)
}

func (d door) Try(tool string, args Args) (Result, error) {
	if args == nil {
		args = Args{}
	}
	result, err := d.send(tool, args)
	if err != nil {
		return Result{}, fmt.Errorf("%s %v: %w", tool, args, err)
	}
	result.t = d.t
	return result, nil
}

func (d door) Call(tool string, args Args) Result {
	d.t.Helper()
	result, err := d.Try(tool, args)
	check(d.t, err)
	if result.Refused {
		d.t.Fatalf("%s %v was refused: %s", tool, args, result.Text)
	}
	return result
}

func (d door) Refused(tool string, args Args, want ...string) {
	d.t.Helper()
	result, err := d.Try(tool, args)
	check(d.t, err)
	if !result.Refused {
		d.t.Fatalf("%s %v was not refused: %s", tool, args, result.Text)
	}
	for _, text := range want {
		if !strings.Contains(result.Text, text) {
			d.t.Fatalf("%s %v was refused without saying %q: %s", tool, args, text, result.Text)
		}
	}
}

// CLI returns the door that runs `gaffer call` for each call.
func (w *World) CLI() Door {
	w.t.Helper()
	gaffer := Gaffer(w.t)
	return door{w.t, func(tool string, args Args) (Result, error) {
		input, err := json.Marshal(args)
		if err != nil {
			return Result{}, err
		}
		cmd := w.Command(gaffer, "call", tool, "-")
		cmd.Stdin = bytes.NewReader(input)
		switch out, err := run(cmd); {
		case err != nil:
			return Result{}, err
		case out.Code == 0 && json.Valid([]byte(out.Stdout)):
			return Result{Text: out.Stdout}, nil
		case out.Code == 1:
			return Result{Text: out.Stdout + out.Stderr, Refused: true}, nil
		default:
			return Result{}, fmt.Errorf("gaffer call: %s", out)
		}
	}}
}

// Onboard takes a private project, named client/project, to where its tasks
// can be claimed: a person has signed the brief, and the architecture is approved.
// It returns the result of onboard_client.
func (w *World) Onboard(d Door, project string, repo Folder, checks ...string) Result {
	w.t.Helper()
	client, name, _ := strings.Cut(project, "/")
	onboarded := d.Call("onboard_client", Args{
		"client": client, "project": name, "repo": repo.Path, "checks": checks, "public": false,
		"brief":        "# Brief\n\nA small internal tool.\n",
		"architecture": "# Architecture\n\nPlain files in one repository.\n",
	})
	w.MustGaffer("approve", project, "brief", "--yes")
	d.Call("run_gate", Args{"project": project, "gate": "architecture", "verdict": "approved"})
	return onboarded
}
