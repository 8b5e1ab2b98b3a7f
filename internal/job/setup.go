package job

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// NeedsSetup reports whether the checkout lacks a copied file, or any set-up command has to run in it.
func (s Spec) NeedsSetup() bool {
	return slices.ContainsFunc(s.Setup, s.due) || !s.Borrowed && len(s.dueCopies()) > 0
}

// due reports whether a set-up command has to run. In gaffer's own checkout it also does once
// cleaning has taken something that it made, and always if it says nothing of what it reads.
func (s Spec) due(setup config.Setup) bool {
	if s.Borrowed && s.Clean == nil {
		return false
	}
	stamp, lost := s.lastRun(setup)
	return stamp != s.stamp(setup) || len(lost) > 0 || s.Clean != nil && len(setup.Inputs) == 0
}

// lastRun returns the stamp of a set-up command's last success, and what it made that is gone and needed.
func (s Spec) lastRun(setup config.Setup) (stamp string, lost []string) {
	last, _ := os.ReadFile(s.setupStamp(setup)) // absent until it first succeeds
	parts := strings.Split(string(last), "\x00")
	return parts[0], slices.DeleteFunc(parts[1:], func(made string) bool {
		return setup.Rebuilt || disk.Exists(filepath.Join(s.Checkout.Dir, made))
	})
}

// stamp sums up a set-up command's inputs, and which of its outputs exist.
func (s Spec) stamp(setup config.Setup) string {
	parts := slices.Clone(s.Env)
	for _, name := range setup.Inputs {
		parts = append(parts, s.input(name)...)
	}
	for _, name := range setup.Creates {
		_, err := os.Stat(filepath.Join(s.Checkout.Dir, name))
		parts = append(parts, strconv.FormatBool(err == nil))
	}
	return state.Digest(parts...)
}

// input sums up the files that a name stands for: itself, those below it, or those that it matches.
func (s Spec) input(name string) []string {
	parts := []string{Fingerprint(filepath.Join(s.Checkout.Dir, name))}
	files := matching(s.Checkout.Dir, name+"/**")
	if isPattern(name) {
		maps.Copy(files, matching(s.Checkout.Dir, name))
	}
	for _, file := range slices.Sorted(maps.Keys(files)) {
		parts = append(parts, file, Fingerprint(filepath.Join(s.Checkout.Dir, file)))
	}
	return parts
}

// Fingerprint sums up a file that an agent may have made. It is empty for one
// that is missing or is not a regular file, since a pipe or a device has no end.
func Fingerprint(path string) string {
	file, err := disk.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return ""
	}
	hash := sha256.New()
	_, _ = io.CopyN(hash, file, info.Size()) // what could be read is the best that is known of it
	return hex.EncodeToString(hash.Sum(nil))
}

func (s Spec) stampPath(of string) string {
	return filepath.Join(s.Checkout.GitDir, "gaffer-setup-"+state.Digest(of))
}

func (s Spec) setupStamp(setup config.Setup) string {
	return s.stampPath(setup.Dir + "\x00" + setup.Run)
}

func (e *execution) setUp(ctx context.Context) error {
	for _, setup := range e.Setup {
		if !e.due(setup) {
			continue
		}
		if _, lost := e.lastRun(setup); len(lost) > 0 {
			fmt.Fprintf(e.log, "Set-up runs again to make %s. What depends only on its inputs can be kept, by listing it under creates.\n", words.Join(lost))
		}
		// A run that fails halfway must not leave the last success standing.
		if err := os.Remove(e.setupStamp(setup)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		before, err := e.untracked(ctx)
		if err != nil {
			return err
		}
		if err := e.must(ctx, config.Check{Run: setup.Run, Dir: setup.Dir}); err != nil {
			return fmt.Errorf("the set-up command %w", err)
		}
		after, err := e.untracked(ctx)
		if err != nil {
			return err
		}
		stamp := append([]string{e.stamp(setup)}, without(after, before)...)
		if err := os.WriteFile(e.setupStamp(setup), []byte(strings.Join(stamp, "\x00")), 0o600); err != nil {
			return err
		}
	}
	return nil
}

// untracked lists what cleaning could take, which is nothing in a worktree.
func (e *execution) untracked(ctx context.Context) ([]string, error) {
	if e.Clean == nil {
		return nil, nil
	}
	return e.Checkout.Untracked(ctx)
}
