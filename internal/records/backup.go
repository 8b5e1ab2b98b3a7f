package records

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/state"
)

// keptNames are what a backup takes of a home, besides the database, the logs and any secrets.
var keptNames = []string{config.StudioFile, "clients", config.EvidenceFolder, "patterns", "roles", "templates", "sessions"}

// Backup writes the home to a new file, while other gaffers go on working.
func Backup(ctx context.Context, s ship.Ship, to string, withSecrets bool) (Archive, error) {
	home := s.Config.Home
	format, err := s.DB.Format(ctx)
	if err != nil {
		return Archive{}, err
	}
	scratch, err := os.MkdirTemp(string(home), ".backup-")
	if err != nil {
		return Archive{}, err
	}
	defer os.RemoveAll(scratch)
	return pack(home, to, manifest{Kind: backupKind, Format: format}, func(p *packer) error {
		// The database comes first, so that every file that it knows of is there to be taken.
		database := config.Home(scratch).Database()
		err := cmp.Or(s.DB.CopyTo(ctx, database), p.add(ctx, database, filepath.Base(database)))
		names := slices.Concat(keptNames, logNames(home))
		if withSecrets {
			names = append(names, config.SecretNames()...)
		}
		for i := 0; err == nil && i < len(names); i++ {
			err = p.add(ctx, home.Path(names[i]), names[i])
		}
		return err
	})
}

// logNames returns the paths of the logs and transcripts, from the top of a home.
func logNames(home config.Home) (names []string) {
	for _, file := range home.Logs() {
		names = append(names, path.Join(config.RunsFolder, file.Name()))
	}
	return names
}

// Restored says what a restored home has.
type Restored struct {
	Projects []state.Project
	Secrets  bool
}

// Restore makes a home of a backup, whole or not at all, in the present format. The home must be absent or empty.
func Restore(ctx context.Context, home config.Home, typed string) (r Restored, err error) {
	from, err := config.Expand(typed)
	if err != nil {
		return r, err
	}
	archive, err := openArchive(from)
	if err != nil {
		return r, err
	}
	defer archive.Close()
	if archive.Kind != backupKind {
		return r, fmt.Errorf("%s is one client's export; take it in with gaffer import", from)
	}
	dir := disk.Real(string(home))
	inUse := fmt.Errorf("%s is in use, and a restore overwrites nothing; stop gaffer and move that folder aside, or set GAFFER_HOME to a new one", dir)
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return r, inUse
	}
	if err := os.MkdirAll(filepath.Dir(dir), 0o700); err != nil {
		return r, err
	}
	scratch, err := os.MkdirTemp(filepath.Dir(dir), ".gaffer-restore-")
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(scratch)
	if r, err = unpackHome(ctx, archive, config.Home(scratch)); err != nil {
		return r, fmt.Errorf("%s was not restored: %w", from, err)
	}
	_ = os.Remove(dir) // only an empty folder gives way
	if err = os.Rename(scratch, dir); errors.Is(err, os.ErrExist) {
		err = inUse
	}
	return r, err
}

func unpackHome(ctx context.Context, archive *unpacker, home config.Home) (r Restored, err error) {
	err = archive.into(ctx, string(home), func(name, link string) bool {
		top, rest, _ := strings.Cut(name, "/")
		secret := slices.Contains(config.SecretNames(), top)
		r.Secrets = r.Secrets || secret
		return (rest != "" || link == "") && (home.Path(name) == home.Database() || top == config.RunsFolder || slices.Contains(keptNames, top) || secret)
	})
	if err != nil {
		return r, err
	}
	if !disk.Exists(home.Database()) {
		return r, errors.New("it holds no database; give another copy")
	}
	db, err := state.Open(ctx, home.Database())
	if err != nil {
		return r, err
	}
	r.Projects, err = db.Projects(ctx)
	return r, cmp.Or(err, db.Check(ctx), db.Close())
}
