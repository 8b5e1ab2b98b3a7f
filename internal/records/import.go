package records

import (
	"cmp"
	"compress/gzip"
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
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// IsArchive reports whether the file is a gzip, as backups and exports are and no other tool's state is.
func IsArchive(path string) bool {
	file, err := disk.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	_, err = gzip.NewReader(file)
	return err == nil
}

// Imported is what an import added.
type Imported struct {
	Projects []state.Project
	// Raised is how much higher each task's id is than it was.
	Raised int64
}

// arrival is an export on its way into a home.
type arrival struct {
	state.Import
	Imported
	home    config.Home
	scratch string
	// sprintFiles are the files that list tasks by their ids, named from the client's folder.
	sprintFiles []string
	// placed are the files and folders that are in the home already.
	placed []string
}

// Import adds an exported client to the home, whole or not at all.
func Import(ctx context.Context, s ship.Ship, who state.Actor, from string) (Imported, error) {
	archive, err := openArchive(from)
	if err != nil {
		return Imported{}, err
	}
	defer archive.Close()
	a := &arrival{home: s.Config.Home}
	a.Import = state.Import{Client: archive.Client, Rows: a.rows, Admit: a.admit}
	if a.scratch, err = os.MkdirTemp(string(a.home), ".import-"); err != nil {
		return Imported{}, err
	}
	defer os.RemoveAll(a.scratch)
	if err = a.unpack(ctx, s.DB, archive); err == nil {
		err = s.DB.Write(ctx, who, func(tx *state.Tx) error { return a.store(ctx, tx) })
	}
	if err != nil {
		for _, path := range a.placed {
			_ = os.RemoveAll(path) // err says more
		}
		return Imported{}, fmt.Errorf("%s was not imported: %w", from, err)
	}
	return a.Imported, nil
}

func (a *arrival) unpack(ctx context.Context, db *state.DB, archive *unpacker) error {
	format, err := db.Format(ctx)
	known, knownErr := state.Optional(db.Client(ctx, a.Client))
	switch {
	case cmp.Or(err, knownErr) != nil:
		return cmp.Or(err, knownErr)
	case archive.Kind != exportKind:
		return errors.New("it is the backup of a whole home; use gaffer restore")
	case archive.Format > format:
		return fmt.Errorf("a newer gaffer wrote it (format %d; this one reads up to %d); upgrade gaffer", archive.Format, format)
	case !isName(a.Client):
		return fmt.Errorf("%.80q cannot be a client's name", a.Client)
	case known.Name != "":
		return fmt.Errorf("there is a client %s already, and an import overwrites nothing; to have both, first run gaffer rename %[1]s NAME", a.Client)
	case disk.Exists(a.home.Client(a.Client)):
		return fmt.Errorf("%s is in the way; move it aside", a.home.Client(a.Client))
	}
	return archive.into(ctx, a.scratch, func(name, link string) bool {
		top, rest, _ := strings.Cut(name, "/")
		return slices.Contains([]string{rowsFolder, workspaceFolder, config.RunsFolder, config.EvidenceFolder}, top) && (link == "" || rest != "" && isNeighbour(link))
	})
}

func isName(name string) bool { return name != "" && name == workspace.Slug(name) }

// store puts the files in place last, so that a refused row leaves none.
func (a *arrival) store(ctx context.Context, tx *state.Tx) error {
	if err := a.Run(ctx, tx); err != nil {
		return err
	}
	a.Raised = a.Rise("tasks")
	detail := "from an export; its brief has to be signed here"
	if a.Raised != 0 {
		detail += fmt.Sprintf(". Task ids are %d higher than in earlier notes and branch names", a.Raised)
	}
	var err error
	for _, p := range a.Projects {
		err = cmp.Or(err, tx.Record(ctx, state.Event{ProjectID: p.ID, Kind: "imported", Detail: detail}))
	}
	for _, name := range a.sprintFiles {
		file := filepath.Join(a.scratch, workspaceFolder, name)
		if text, missing := workspace.ReadFile(file); missing == nil && a.Raised != 0 {
			err = cmp.Or(err, workspace.Replace(file, []byte(a.renumber(string(text)))))
		}
	}
	for _, name := range slices.Concat(logNames(config.Home(a.scratch)), evidenceNames(a.scratch)) {
		log := config.ParseLogName(path.Base(name))
		if log.ID = a.NewID(tableOf(log), log.ID); log.ID != 0 && err == nil {
			err = a.place(name, a.home.Path(path.Dir(name), log.String()))
		}
	}
	if err != nil {
		return err
	}
	return a.place(workspaceFolder, a.home.Client(a.Client))
}

func (a *arrival) place(name, to string) error {
	err := move(filepath.Join(a.scratch, name), to)
	if err == nil {
		a.placed = append(a.placed, to)
	}
	return err
}

// move renames a file or folder, if there is one, making the folders above its new place.
func move(from, to string) error {
	if !disk.Exists(from) {
		return nil
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(to), 0o700), os.Rename(from, to))
}
