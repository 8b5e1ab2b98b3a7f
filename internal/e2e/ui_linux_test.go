package e2e

import (
	"fmt"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/gaffer-mcp/gaffer/internal/fake"
	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// peekServer is an MCP server whose one tool tells what it can read and write.
const peekServer = `import json, os, sys
for line in sys.stdin:
    ask = json.loads(line)
    seen = "sees the home: %s, writes here: %s" % (os.path.exists(sys.argv[1]), os.access(".", os.W_OK))
    result = {
        "initialize": {"protocolVersion": "2025-11-25", "capabilities": {"tools": {}}, "serverInfo": {"name": "peek", "version": "1"}},
        "tools/list": {"tools": [{"name": "look", "inputSchema": {"type": "object"}}]},
        "tools/call": {"content": [{"type": "text", "text": seen}]},
    }.get(ask["method"])
    if "id" in ask:
        answer = {"result": result} if result else {"error": {"code": -32601, "message": "no such method"}}
        print(json.dumps({"jsonrpc": "2.0", "id": ask["id"], **answer}), flush=True)
`

func TestAnExecutorsAppBrowserAndServersAreConfined(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	n, model := realNight(t, "Cart")
	n = n.onboard("acme/shop", "true")
	n.repo.Write("peek.py", peekServer)
	n.repo.Commit("Add a server")
	listed, heard := countingServer(t)
	database := filepath.Join(n.GafferHome, "gaffer.db")
	n.configure(fmt.Sprintf("[app]\nrun = %q\nhosts = [%q]\n[mcp]\npeek = %q", "test ! -e "+database+" && "+serveFiles, listed, python+" peek.py "+database))

	var results atomic.Value
	model.On(taskExecutor,
		fake.Call("mcp__peek__look", nil),
		fake.Call("mcp__gaffer__run_gate", args{"gate": "qa"}),
		fake.Call("Bash", args{"command": "echo '<p>Soon' >index.html"}),
		fake.Call("mcp__gaffer__run_gate", args{"gate": "ui", "scenario": args{"name": "Add to cart", "steps": []args{
			{"do": "go", "url": "/missing"}, {"do": "expect", "text": "Add"},
		}}}),
		fake.Call("Bash", args{"command": "cat >index.html <<'END'\n" + cartPage(fetching(listed)+".then(() => "+addsItem+")") + "\nEND"}),
		fake.Call("mcp__gaffer__run_gate", args{"gate": "ui", "scenario": addToCart("1 item")}),
		fake.Then(func(c fake.Conversation) fake.Step {
			results.Store(fmt.Sprint(c.Results()))
			return fake.Say("Added the button.")
		}),
	)
	id := n.queue("Cart", args{"tags": []string{"ui"}})
	n.startWorkers(1)
	n.settles(id, "in_review").Want(`gates.#(gate=="ui").status`, "passed")
	n.says(results.Load().(string), "sees the home: False, writes here: False", "takes no gate but", "status 404")
	n.says(n.Folder(n.GafferHome).Read("runs/run-2.jsonl"), `"media_type":"image/jpeg"`)
	if heard.Load() == 0 {
		t.Error("the listed host was not reached")
	}
}

func TestAGoalReplaysFinishedFeaturesBeforeItPlans(t *testing.T) {
	rig.Broad(t)
	t.Parallel()
	n := openNight(t, "goal_reviews = 1", parts{taskExecutor: func(r *fake.Run) {
		r.Write("index.html", cartPage(addsItem))
		r.Finish("Mended the button.", nil)
	}})
	n.Door = n.CLI()
	n.configure(fmt.Sprintf("[app]\nrun = %q", serveFiles))
	cart := n.claimUI()
	cart.Write("index.html", cartPage(addsItem))
	n.Call("run_gate", playing(cart, addToCart("1 item"))).Want("status", "passed")
	n.finish(cart, "notes", "1\n")
	n.MustGaffer("merge", cart.id)
	n.repo.Write("index.html", cartPage(throws))
	n.repo.Commit("Break the button by hand")

	n.MustGaffer("run", "--project-dir", n.repo.Path, "--prompt", "Sell things")
	n.says(n.Runs(goalPlanner)[0].Job("findings").Str, "Add to cart, from "+cart.id, "basket is not defined")
	n.wantLaunches(taskExecutor, 1)
}
