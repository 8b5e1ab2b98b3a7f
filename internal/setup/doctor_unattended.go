package setup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/claude"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// sandbox finds no fault in a machine without one, since only unattended work needs it.
func (*examination) sandbox(ctx context.Context) (string, error) {
	if err := sandbox.Available(ctx); err != nil {
		return "", todo{fmt.Errorf("unattended work cannot start, because %w", err)}
	}
	return "a trial command ran confined", nil
}

func (e *examination) pauses(ctx context.Context) (string, error) {
	if e.db == nil {
		return "", errSkipped
	}
	pauses, err := e.db.Pauses(ctx, state.Now())
	if len(pauses) == 0 {
		return "none", err
	}
	var lines []string
	for _, pause := range pauses {
		line := fmt.Sprintf("%s (%s)", cmp.Or(pause.Scope, "all work"), pause.Reason)
		if pause.UntilAt != 0 {
			line += " until " + pause.UntilAt.String()
		}
		lines = append(lines, line)
	}
	return "", todo{fmt.Errorf(`%s; to go on now, run: gaffer call control_queue '{"action": "resume"}'`, strings.Join(lines, ", "))}
}

// profiles looks at each [clients.NAME] table. Only a run can tell whether a profile is logged in.
func (e *examination) profiles(ctx context.Context) (string, error) {
	keyless := func(billing string) bool { return claude.Billing(billing).Check(os.Environ()) != nil }
	const noKey = " is billed by API key, and there is none here; set ANTHROPIC_API_KEY"
	if keyless(e.studio.Unattended.Billing) {
		return "", errors.New("unattended work" + noKey)
	}
	if len(e.studio.Clients) == 0 || e.db == nil {
		return "", errSkipped
	}
	known, err := e.db.OtherClients(ctx, "")
	if err != nil {
		return "", err
	}
	var seen, faults []string
	for _, name := range slices.Sorted(maps.Keys(e.studio.Clients)) {
		client := e.studio.Clients[name]
		switch info, err := os.Stat(client.Profile); {
		case !disk.Exists(e.Home.Client(name)):
			faults = append(faults, fmt.Sprintf("[clients.%s] in config.toml names no client, so it has no effect; the clients are: %s", name, words.Join(known)))
		case client.Profile != "" && (err != nil || !info.IsDir()):
			faults = append(faults, fmt.Sprintf("the profile of %s, %s, is not a folder; start claude with CLAUDE_CONFIG_DIR set to it, and log in", name, client.Profile))
		case keyless(client.Billing):
			faults = append(faults, name+noKey)
		default:
			seen = append(seen, name+" uses "+cmp.Or(client.Profile, "your own"))
		}
	}
	if len(faults) > 0 {
		return "", errors.New(strings.Join(faults, ". Also, "))
	}
	return words.Join(seen), nil
}
