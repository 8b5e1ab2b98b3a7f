package setup

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

// A check looks at one thing. It returns what it saw, or an error that says
// what is wrong and how to fix it.
type check[T any] struct {
	name string
	run  func(T, context.Context) (string, error)
}

// studioChecks are run in this order, and then projectChecks on each project.
func studioChecks() []check[*examination] {
	return []check[*examination]{
		{"git", (*examination).git},
		{"claude", (*examination).claude},
		{"plugin", (*examination).plugin},
		{"settings", (*examination).codeSettings},
		{"Claude Desktop", (*examination).desktop},
		{"config.toml", (*examination).config},
		{"accounts", (*examination).accounts},
		{"roles", (*examination).roles},
		{"database", (*examination).database},
		{"sandbox", (*examination).sandbox},
		{"pauses", (*examination).pauses},
		{"profiles", (*examination).profiles},
	}
}

// errSkipped is from a check that does not apply, or needs something that another has found broken.
var errSkipped = errors.New("skipped")

// A todo is something left to do that is no fault, such as a signature.
type todo struct{ error }

// examination is one run of the doctor.
type examination struct {
	Setup
	// studio has the defaults where config.toml is broken.
	studio    config.Studio
	configErr error
	// db is set once the database has been found sound.
	db     *state.DB
	faults int

	services []outbox.Maker
}

// Doctor reports on each check, whatever became of those before it. Its error counts the faults.
func (s Setup) Doctor(ctx context.Context, services ...outbox.Maker) error {
	e := &examination{Setup: s, services: services}
	e.studio, e.configErr = s.Home.Load()
	runChecks(ctx, e, "", e, studioChecks())
	if e.db != nil {
		defer e.db.Close()
		if err := e.projects(ctx); err != nil {
			return err
		}
	}
	switch e.faults {
	case 0:
		return nil
	case 1:
		return errors.New("found 1 fault")
	}
	return fmt.Errorf("found %d faults", e.faults)
}

func runChecks[T any](ctx context.Context, e *examination, prefix string, subject T, checks []check[T]) {
	for _, c := range checks {
		switch seen, err := c.run(subject, ctx); {
		case err == nil:
			e.Say("ok    %s%s: %s", prefix, c.name, seen)
		case errors.Is(err, errSkipped):
		case errors.As(err, new(todo)):
			e.Say("todo  %s%s: %v", prefix, c.name, err)
		default:
			e.faults++
			e.Say("FAIL  %s%s: %v", prefix, c.name, err)
		}
	}
}

func (e *examination) projects(ctx context.Context) error {
	all, err := e.db.Projects(ctx)
	keeper := &gate.Keeper{DB: e.db, Config: e.studio, Library: studio.Library(e.studio)}
	for _, one := range all {
		runChecks(ctx, e, one.String()+" ", project{one, keeper}, projectChecks())
	}
	e.connections(ctx, keeper)
	return err
}

func (*examination) git(ctx context.Context) (string, error) {
	const fix = "install git 2.38 or later"
	version, err := output(ctx, os.Environ(), "git", "version")
	if err != nil {
		return "", fmt.Errorf("%w; %s", err, fix)
	}
	var major, minor int
	if _, err := fmt.Sscanf(version, "git version %d.%d", &major, &minor); err != nil || major < 2 || major == 2 && minor < 38 {
		return "", fmt.Errorf("%.80s is too old; %s", version, fix)
	}
	return version, nil
}

func (e *examination) config(context.Context) (string, error) {
	if path := e.Home.Path("config.toml"); exists(path) {
		return path, e.configErr
	}
	return "none, so the defaults apply", e.configErr
}

func (e *examination) roles(context.Context) (string, error) {
	count, err := checkRoles(e.studio)
	return fmt.Sprint(count, " in all"), err
}

func (e *examination) database(ctx context.Context) (string, error) {
	path := e.Home.Database()
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) {
		return "none yet; the first use of gaffer makes it", nil
	} else if err != nil {
		return "", fmt.Errorf("%w; set GAFFER_HOME to a folder that you can write", err)
	}
	err := integrity(ctx, path)
	if err != nil {
		return "", fmt.Errorf("%s cannot be trusted: %w; close Claude, move the file aside with its -wal and -shm files, and restore a backup", path, err)
	}
	e.db, err = state.Open(ctx, path)
	return path, err
}

// integrity only reads the file, where [state.Open] might write to a damaged one.
func integrity(ctx context.Context, path string) error {
	dsn := url.URL{Scheme: "file", Path: path, RawQuery: "mode=ro&_busy_timeout=60000"}
	db, err := sql.Open("sqlite3", dsn.String())
	if err != nil {
		return err
	}
	defer db.Close()
	var verdict string
	if err := db.QueryRowContext(ctx, "PRAGMA integrity_check(1)").Scan(&verdict); err != nil || verdict == "ok" {
		return err
	}
	return fmt.Errorf("%q", verdict)
}
