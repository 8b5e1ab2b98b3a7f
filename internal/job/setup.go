package job

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"syscall"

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
		parts = append(parts, Fingerprint(filepath.Join(s.Checkout.Dir, name)))
	}
	for _, name := range setup.Creates {
		_, err := os.Stat(filepath.Join(s.Checkout.Dir, name))
		parts = append(parts, strconv.FormatBool(err == nil))
	}
	return state.Digest(parts...)
}

// Fingerprint sums up a file that an agent may have made. It is empty for one
// that is missing or is not a regular file, since a pipe or a device has no end.
func Fingerprint(path string) string {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return ""
	}
	hash := sha256.New()
	_, _ = io.CopyN(hash, file, info.Size()) // what could be read is the best that is known of it
	return hex.EncodeToString(hash.Sum(nil))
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
