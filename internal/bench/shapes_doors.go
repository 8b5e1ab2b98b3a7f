package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// command runs gaffer with some words, and wants some text in what it prints.
func command(words, want string) errand {
	return errand{name: "`gaffer " + words + "`", do: func(h *home) { h.want(words, h.world.MustGaffer(strings.Fields(words)...), want) }}
}

func commandOperations() []errand {
	return []errand{
		command("status", project),
		command("status "+project, project),
		command("progress", "24 hours"),
		command("logs", "committed"),
		command("stop", "No goal"),
		command("linear route", "No issue"),
		command("__complete status ac", project).named("completion of a project's name"),
		command("outbox", ""),
		command("open --print", "/dashboard/login"),
		command("approve "+project+" brief --yes", "brief").after(func(h *home) { h.reviseBrief() }),
		{name: "`gaffer time add`", do: func(h *home) {
			added := h.world.MustGaffer("time", "add", "30m", "Planning", "--project", project)
			_, entry, _ := strings.Cut(added, "\n")
			h.document = strings.Fields(entry)[0]
		}},
		command("time list "+project, "Planning"),
		command("report "+project, ".csv"),
		{name: "`gaffer time remove`", do: func(h *home) { h.want("time remove", h.world.MustGaffer("time", "remove", h.document), "Removed") }},
		{name: "`gaffer mcp`, to `tools/list`", do: func(h *home) {
			session := h.world.Stdio(rig.Client{})
			_, err := session.MCP.ListTools(context.Background(), nil)
			h.must(err)
			session.MCP.Close()
		}},
		{name: "`gaffer serve`, to listening and killed", do: func(h *home) { h.world.Serve("--workers", "0").Kill() }},
	}
}

func (h *home) reviseBrief() {
	h.stdio.Call("write_document", rig.Args{"project": project, "kind": "brief", "body": "# Brief\n\n" + title(h.serial)})
}

// wholeOperations are those that have to read or write all of a client, or of a queue.
func wholeOperations() []errand {
	gate := func(verdict, status string) errand {
		return toolDoor("stdio").call("run_gate architecture "+verdict, rig.Args{"gate": "architecture", "verdict": verdict, "notes": "The cache."}, status)
	}
	elsewhere := func(words, folder string) errand {
		op := command(words, project)
		op.do = func(h *home) {
			other := h.world.With("GAFFER_HOME=" + filepath.Join(h.world.Home, folder))
			h.want(words, other.MustGaffer(strings.Fields(words)...), project)
		}
		return op
	}
	return []errand{
		gate("blocked", "failed"),
		gate("approved", "passed"),
		// It ends with 1 here, for want of an installed plugin.
		{name: "`gaffer doctor`", do: func(h *home) { h.want("doctor", h.world.Gaffer("doctor").Stdout, "default branch main") }},
		command("gc", ""),
		command("backup all.tar.gz", "Wrote"),
		elsewhere("restore all.tar.gz", "restored"),
		command("export acme acme.tar.gz", "Wrote"),
		elsewhere("import acme.tar.gz", "imported"),
		{name: "`gaffer repair`", do: func(h *home) { h.want("repair", h.world.MustGaffer("repair", project, h.repo.Path), project) }},
		command("rename globex initech", "initech"),
		command("offboard initech initech.tar.gz --yes", "Wrote"),
	}
}

// setupOperations are the commands that cost the same whatever the home holds.
func setupOperations() []errand {
	// These need the real Claude Code, whose own time is most of theirs.
	installing := func(words string) errand {
		return errand{name: "`gaffer " + words + "`", do: func(h *home) {
			h.want(words, h.world.With("GAFFER_CLAUDE_BIN="+rig.Installed(h, "claude")).MustGaffer(words), "Claude Code")
		}}
	}
	// A script stands in for systemctl, so that no real service manager is reached.
	service := func(words, want string) errand {
		op := command(words, want).after(func(h *home) { h.world.Folder(h.world.Home).Write("bin/systemctl", "#!/bin/sh\n") })
		op.do = func(h *home) {
			h.want(words, h.world.With("PATH="+filepath.Join(h.world.Home, "bin")).MustGaffer(strings.Fields(words)...), want)
		}
		return op
	}
	return []errand{
		command("version", "gaffer"),
		command("help", "Usage"),
		command("completion bash", "__complete"),
		command("plugin plugin", "Wrote"),
		installing("install"),
		installing("uninstall"),
		service("service install", "Started"),
		service("service uninstall", "Removed"),
		command("demo", "deliver"),
	}
}

func hookOperations() []errand {
	run := func(h *home, program, event, want string, fields rig.Args) {
		input := hookInput(event, h.worktree.Path, fields)
		cmd := h.world.Command(rig.Gaffer(h), program)
		cmd.Stdin = strings.NewReader(input)
		if out := h.world.Run(cmd); out.Code != 0 || !strings.Contains(out.Stdout, want) || want == "" && out.Stdout != "" {
			h.Fatalf("with %s, %s answered %s, want %q", h.name, input, out, want)
		}
	}
	hook := func(event, want string, fields rig.Args) errand {
		return errand{name: "hook " + event, do: func(h *home) { run(h, "hook", event, want, fields) }}
	}
	tool := func(name, want string, input func(*home) rig.Args) errand {
		return errand{name: "hook PreToolUse: " + name, do: func(h *home) {
			run(h, "hook", "PreToolUse", want, rig.Args{"tool_name": name, "tool_input": input(h)})
		}}
	}
	return []errand{
		hook("UserPromptSubmit", "locked to "+project, rig.Args{"prompt": "/gaffer:use-client " + project}).named("hook UserPromptSubmit: a lock"),
		hook("UserPromptSubmit", subject, rig.Args{"prompt": "Go on."}),
		hook("SessionStart", subject, rig.Args{"source": "compact"}),
		tool("Read", "another client", func(h *home) rig.Args { return rig.Args{"file_path": h.theirs + "/page.md"} }),
		tool("Edit", "", func(h *home) rig.Args { return rig.Args{"file_path": h.worktree.Path + "/page.md"} }),
		tool("Bash", "", func(h *home) rig.Args { return rig.Args{"command": "cd " + h.worktree.Path + " && go test ./..."} }),
		tool("mcp__gaffer__commit", "", func(h *home) rig.Args { return rig.Args{"claim": h.token} }),
		hook("Stop", "", nil),
		{name: "`gaffer statusline`", do: func(h *home) { run(h, "statusline", "", "acme", nil) }},
	}
}
