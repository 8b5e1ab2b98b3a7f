package gate_test

import (
	"strings"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/state"
)

func TestNothingIsConfinedWithoutKnowingWhatToHide(t *testing.T) {
	home := config.Home(t.TempDir())
	db, err := state.Open(t.Context(), home.Database())
	if err != nil {
		t.Fatal(err)
	}
	policy, err := (&gate.Keeper{DB: db, Config: config.Studio{Home: home}}).Policy(t.Context(), db.Queries, state.Project{Client: "acme"})
	if err != nil {
		t.Fatal(err)
	}
	if refusal := policy.Sandbox(gate.AgentCache).Refusal; refusal != "" {
		t.Errorf("refused with a sound database: %s", refusal)
	}
	db.Close()
	if refusal := policy.Sandbox(gate.AgentCache).Refusal; !strings.Contains(refusal, "which folders to hide") {
		t.Errorf("with no database, the refusal is %q", refusal)
	}
}
