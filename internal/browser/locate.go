package browser

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"

	"github.com/gaffer-mcp/gaffer/internal/limit"
)

const worldName = "gaffer"

//go:embed page.js
var pageScript string

// spot is the page script's answer about a step's element.
type spot struct {
	// Problem is why the step cannot go on yet, with {} for the element.
	Problem string  `json:"problem"`
	X       float64 `json:"x"`
	Y       float64 `json:"y"`
	// Set means that the script has set the field, as its picker is not part of the page.
	Set bool `json:"set"`
}

// locate looks once for the step's element. Roles and names are Chromium's own;
// the page script judges what is visible, what it reads and what can be clicked.
func (t *tab) locate(ctx context.Context, step Step) (spot, error) {
	var nodes []cdp.BackendNodeID
	if !blank(step.Role + step.Name) {
		tree, err := t.readTree(ctx)
		if err != nil {
			return spot{}, err
		}
		if nodes = tree.matching(step.Role, step.Name); len(nodes) > limit.Matches {
			return spot{}, fmt.Errorf("more than %d elements fit; find it by its name, or by its text alone", limit.Matches)
		}
	}
	var at spot
	if err := t.script(ctx, "locate", step, nodes, &at); err != nil || at.Problem == "" {
		return at, err
	}
	return at, errors.New(strings.Replace(at.Problem, "{}", step.subject(), 1))
}

// script calls a function of the page script, in a world of its own that the page's scripts cannot alter.
func (t *tab) script(ctx context.Context, function string, argument any, nodes []cdp.BackendNodeID, result any) error {
	// A pop-up takes the front, and a page behind it is not drawn.
	if err := send(ctx, t, page.BringToFront, cdp.Empty{}); err != nil {
		return err
	}
	world, err := cdp.Call(ctx, t, page.CreateIsolatedWorld, page.CreateIsolatedWorldParams{FrameID: cdp.FrameID(t.TargetID), WorldName: worldName})
	if err != nil {
		return err
	}
	encoded, err := json.Marshal(argument)
	if err != nil {
		return err
	}
	arguments := []*runtime.CallArgument{{Value: encoded}}
	for _, node := range nodes {
		resolved, err := cdp.Call(ctx, t, dom.ResolveNode, dom.ResolveNodeParams{BackendNodeID: node, ExecutionContextID: world.ExecutionContextID})
		if err != nil {
			return err
		}
		arguments = append(arguments, &runtime.CallArgument{ObjectID: resolved.Object.ObjectID})
	}
	answer, err := cdp.Call(ctx, t, runtime.CallFunctionOn, runtime.CallFunctionOnParams{
		FunctionDeclaration: "function (...args) {\n" + pageScript + "\nreturn " + function + "(...args) }",
		ExecutionContextID:  world.ExecutionContextID, Arguments: arguments,
		ReturnByValue: new(true), AwaitPromise: new(true), Silent: new(true),
	})
	switch {
	case err != nil:
		return err
	case answer.ExceptionDetails != nil:
		return fmt.Errorf("the page could not be read: %s", describeException(answer.ExceptionDetails))
	case result == nil:
		return nil
	}
	return json.Unmarshal(answer.Result.Value, result)
}
