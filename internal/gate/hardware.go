package gate

import (
	"errors"
	"path"
	"slices"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/state"
)

// The workspace files of a hardware project.
const (
	HardwareFolder    = "hardware"
	ChangeOrderFolder = HardwareFolder + "/eco"
	BOMFile           = HardwareFolder + "/bom.csv"
	bomFiles          = HardwareFolder + "/bom.{csv,tsv,md}"
)

// bomLock is the gate whose signature locks the bill of materials.
const bomLock = "dvt"

// hardwareGates close the phases of a hardware product, in order. Each guards
// the tasks that are tagged with a later phase.
func hardwareGates() []Gate {
	noBlockers := config.Threshold{Metric: "open_blockers", Relation: "=", Bound: 0}
	yieldOver := func(percent float64) config.Threshold {
		return config.Threshold{Metric: "first_pass_yield", Relation: ">", Bound: percent}
	}
	gates := []Gate{
		{Name: "dfm", Gate: config.Gate{Owner: "manufacturing-engineer", Files: []string{bomFiles}}},
		{Name: "evt", Gate: config.Gate{Owner: "hardware-pm", Thresholds: []config.Threshold{noBlockers}}},
		{Name: bomLock, Optional: []string{ChangeOrderFolder + "/*.md"}, Gate: config.Gate{
			Owner: "hardware-pm", Files: []string{bomFiles}, Thresholds: []config.Threshold{yieldOver(80), noBlockers},
		}},
		{Name: "certification", Gate: config.Gate{Owner: "certification-specialist"}},
		{Name: "pvt", Gate: config.Gate{Owner: "manufacturing-engineer", Thresholds: []config.Threshold{yieldOver(95), noBlockers}}},
	}
	later := []string{"production"}
	for i := range slices.Backward(gates) {
		g := &gates[i]
		g.Guards, g.Subject, g.Signer, g.Tags = config.Claim, config.OnFiles, anyone, later
		g.Files = append(g.Files, path.Join(HardwareFolder, g.Name+".md"))
		if i > 0 {
			g.After = gates[i-1].Name
		}
		later = append([]string{g.Name}, later...)
	}
	return gates
}

func isBOM(name string) bool { return strings.HasPrefix(strings.ToLower(name), HardwareFolder+"/bom.") }

var errNoChangeOrder = errors.New("the BOM was edited after the dvt gate locked it, and no new change order explains that; " +
	`write one with write_document {kind: "eco"}, or put the BOM back`)

// checkChangeOrder refuses a BOM that differs from the locked one, unless a
// change order has been added since the lock.
func checkChangeOrder(locked, now []state.SignedFile) error {
	edited, ordered := false, false
	for _, file := range now {
		i := slices.IndexFunc(locked, func(old state.SignedFile) bool { return old.Path == file.Path })
		edited = edited || isBOM(file.Path) && (i < 0 || locked[i].Content != file.Content)
		ordered = ordered || i < 0 && path.Dir(file.Path) == ChangeOrderFolder
	}
	if edited && !ordered {
		return errNoChangeOrder
	}
	return nil
}
