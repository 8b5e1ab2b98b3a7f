package session

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
)

// Store is one home's records. Reading it creates nothing.
type Store struct{ dir string }

// In returns the store of a home.
func In(home config.Home) Store { return Store{home.Sessions()} }

// kind starts the name of each record's file.
type kind string

const (
	conversations kind = "conversation-"
	windows       kind = "window-"
	calls         kind = "call-"
	drafts        kind = "draft-"
)

// path hashes the key, which comes from outside and may hold anything.
func (s Store) path(k kind, key string) string {
	sum := sha256.Sum256([]byte(key))
	return filepath.Join(s.dir, string(k)+hex.EncodeToString(sum[:16]))
}

func (s Store) read(k kind, key string, into any) (found bool, err error) {
	data, err := os.ReadFile(s.path(k, key))
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, json.Unmarshal(data, into)
}

// write replaces a record in one step. It does not wait for the disk: a
// conversation's record that a power cut tears counts as locked.
func (s Store) write(k kind, key string, value any) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	draft, err := os.CreateTemp(s.dir, string(drafts))
	if err != nil {
		return err
	}
	if err := cmp.Or(json.NewEncoder(draft).Encode(value), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), s.path(k, key))
}

func (s Store) exclusively(do func() error) error {
	if err := os.MkdirAll(s.dir, 0o700); err != nil {
		return err
	}
	lock := flock.New(filepath.Join(s.dir, "lock"))
	if err := lock.Lock(); err != nil {
		return err
	}
	defer lock.Unlock() //nolint:errcheck // closing the file frees it regardless
	return do()
}

// Sweep removes old records, at most once a day. Whatever it fails to remove waits for the next time.
func (s Store) Sweep() {
	const day = 24 * time.Hour
	if !disk.Daily(filepath.Join(s.dir, "swept")) {
		return
	}
	// A conversation outlasts Claude Code's own transcript of it, which is kept for 30 days by default.
	lifetimes := map[kind]time.Duration{conversations: 365 * day, windows: 90 * day, calls: 3 * day, drafts: day}
	entries, _ := os.ReadDir(s.dir)
	for _, entry := range entries {
		prefix, _, _ := strings.Cut(entry.Name(), "-")
		lifetime, known := lifetimes[kind(prefix+"-")]
		if info, err := entry.Info(); known && err == nil && time.Since(info.ModTime()) > lifetime {
			_ = os.Remove(filepath.Join(s.dir, entry.Name()))
		}
	}
}
