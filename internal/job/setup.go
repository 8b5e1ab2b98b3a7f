package job

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

// NeedsSetup reports whether any set-up command has to run in the checkout.
func (s Spec) NeedsSetup() bool { return slices.ContainsFunc(s.Setup, s.due) }

func (s Spec) due(setup config.Setup) bool {
	if s.Borrowed && s.Clean == nil {
		return false
	}
	scrubbed := s.Clean != nil && len(setup.Creates) == 0
	last, _ := os.ReadFile(s.stampPath(setup)) // absent until it first succeeds
	return scrubbed || string(last) != s.stamp(setup)
}

// stamp sums up a set-up command's inputs, and which of its outputs exist.
func (s Spec) stamp(setup config.Setup) string {
	parts := slices.Clone(s.Env)
	for _, name := range setup.Inputs {
		content, _ := os.ReadFile(filepath.Join(s.Checkout.Dir, name)) // a missing input is an empty one
		parts = append(parts, string(content))
	}
	for _, name := range setup.Creates {
		_, err := os.Stat(filepath.Join(s.Checkout.Dir, name))
		parts = append(parts, strconv.FormatBool(err == nil))
	}
	return state.Digest(parts...)
}

func (s Spec) stampPath(setup config.Setup) string {
	return filepath.Join(s.Checkout.GitDir, "gaffer-setup-"+state.Digest(setup.Run))
}

func (e *execution) setUp(ctx context.Context) error {
	for _, setup := range e.Setup {
		if !e.due(setup) {
			continue
		}
		// A run that fails halfway must not leave the last success standing.
		if err := os.Remove(e.stampPath(setup)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := e.step(ctx, config.Check{Run: setup.Run}); err != nil {
			return err
		}
		if err := os.WriteFile(e.stampPath(setup), []byte(e.stamp(setup)), 0o600); err != nil {
			return err
		}
	}
	return nil
}
