package main

import (
	"os/exec"

	"github.com/gaffer-mcp/gaffer/internal/rig"
)

// floor is the program in ./floor as a [tracker]: each change is one synced insert, and each read does nothing.
type floor struct {
	world   *rig.World
	program string
}

func (b *bench) newFloor() floor { return floor{rig.New(b), rig.Build(b, "./internal/bench/floor")} }

func (f floor) command() *exec.Cmd { return f.world.Command(f.program) }

func (floor) create(n int) call {
	return call{tool: "insert", args: rig.Args{"text": title(n)}, want: `"id":[1-9]`}
}

func (f floor) get(int) call            { return f.next() }
func (floor) next() call                { return call{tool: "nothing", args: rig.Args{}} }
func (f floor) update(n int) call       { return f.create(n) }
func (f floor) list(int) call           { return f.next() }
func (floor) plan(*client, int)         {}
func (f floor) finish(c *client, n int) { c.do(f.create(n)) }
