package e2e

import (
	"encoding/json"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// A reader gives a text to one of gaffer's parsers, by the door that leads to it.
type reader func(c capped, text string) rig.Output

func asShellCommand(c capped, text string) rig.Output {
	return c.feed(lockedShellEvent(c, text), "hook")
}

// lockedShellEvent is a hook's input in a conversation that is locked, where what cannot be checked is denied.
func lockedShellEvent(c capped, text string) string {
	agent := hookedIn(c.t, c.World, c.repo.Path)
	agent.types("/gaffer:use-client acme/shop")
	return shellEvent(c, agent.session, text)
}

func shellEvent(c capped, session, text string) string {
	return string(succeeded(json.Marshal(args{
		"hook_event_name": "PreToolUse", "session_id": session, "cwd": c.repo.Path, "tool_name": "Bash", "tool_input": args{"command": text},
	})))
}

func asSettings(c capped, text string) rig.Output {
	c.workspace.Write("gaffer.toml", text)
	return c.call("run_gate", args{"gate": "brief"})
}

func asRole(c capped, text string) rig.Output {
	c.Folder(c.GafferHome).Write("roles/tester.md", "---\n"+text+"\n---\nTest.\n")
	return c.feed("", "plugin", c.Home+"/plugin")
}

func asSprintFile(c capped, text string) rig.Output {
	file := c.Call("plan_sprint", args{"goal": "Hats", "tasks": []args{{"key": "a", "title": "A"}}}).Str("file")
	whole := c.Folder("/")
	whole.Write(file, whole.Read(file)+"\n"+text)
	return c.call("update_task", args{"task": "T1", "action": "cancel"})
}

func asBacklogItem(c capped, text string) rig.Output {
	c.repo.Write("backlog/tasks/task-1 - Cart.md", "---\nid: task-1\n"+text+"\n---\n")
	return c.feed("", "import", c.repo.Path+"/backlog")
}

func asImport(name string) reader {
	return func(c capped, text string) rig.Output {
		c.Folder(c.Home).Write(name, text)
		return c.feed("", "import", c.Home+"/"+name)
	}
}

func asManifest(name string) reader {
	return func(c capped, text string) rig.Output {
		repo := c.Repo("blog")
		repo.Write("package.json", `{"scripts": {"test": "node --test"}}`)
		repo.Write(name, text)
		repo.Commit("Add a manifest")
		return c.call("onboard_client", args{"client": "globex", "repo": repo.Path})
	}
}

func asJUnit(c capped, text string) rig.Output {
	c.Folder(c.Home).Write("report.xml", text)
	c.configure("[[checks]]\nrun = 'cp " + c.Home + "/report.xml $GAFFER_JUNIT; false'")
	return c.call("run_gate", args{"gate": "checks", "task": c.claim(args{"title": "Cart"}).id})
}
