package setup

import (
	"context"
	"errors"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/outbox"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/internal/words"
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
	if e.faults > 0 {
		return errors.New("found " + words.Count(e.faults, "fault"))
	}
	return nil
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
