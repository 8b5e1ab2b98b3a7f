package tools

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"

	"github.com/gaffer-mcp/gaffer/internal/browser"
	"github.com/gaffer-mcp/gaffer/internal/gate"
)

// scenarioIn leaves its steps untyped, to keep the list of tools short. Refusals teach their form.
type scenarioIn struct {
	Name    string           `json:"name"`
	Size    string           `json:"size,omitempty"`
	Steps   []map[string]any `json:"steps,omitempty" jsonschema:"{do: go|click|type|expect, url, role, name, text, value}"`
	Replace bool             `json:"replace,omitempty"`
	Drop    bool             `json:"drop,omitempty"`
}

// apply stages or drops the scenario, if there is one.
func (in *scenarioIn) apply(ctx context.Context, c *Call, policy *gate.Policy, g gate.Gate, work gate.Work) error {
	switch {
	case in == nil:
		return nil
	case g.Name != gate.UI:
		return fmt.Errorf(`the %s gate plays no scenario; give it to the gate "ui"`, g.Name)
	case in.Drop && len(in.Steps) > 0:
		return errors.New("the scenario has both steps and drop; give one or the other")
	case in.Drop:
		return policy.Unstage(ctx, c.Who, work.Task, in.Name)
	}
	scenario, err := in.read()
	if err != nil {
		return fmt.Errorf("%w. A scenario looks like %s", err, gate.ScenarioExample)
	}
	return policy.Stage(ctx, c.Who, work, scenario, in.Replace)
}

func (in *scenarioIn) read() (scenario browser.Scenario, err error) {
	text, err := json.Marshal(scenarioIn{Name: in.Name, Size: in.Size, Steps: in.Steps})
	if err == nil {
		text, err = Conform(SchemaOf(reflect.TypeFor[browser.Scenario]()), text)
	}
	if err == nil {
		err = json.Unmarshal(text, &scenario)
	}
	return scenario, err
}
