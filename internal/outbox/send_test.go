package outbox

import (
	"path/filepath"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/studio"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestUpdatesThatWereDroppedMeanwhileAreNotSent(t *testing.T) {
	db, err := state.Open(t.Context(), filepath.Join(t.TempDir(), "gaffer.db"))
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	o := New(ship.Ship{Studio: &studio.Studio{Keeper: &gate.Keeper{DB: db}}})
	if more, err := o.send(t.Context(), nil, Link{service: "slack"}, 1); more || err != nil {
		t.Errorf("got %t, %v", more, err)
	}
}
