package job

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/disk"
	"github.com/gaffer-mcp/gaffer/internal/proc"
	"github.com/gaffer-mcp/gaffer/internal/sandbox"
	"github.com/gaffer-mcp/gaffer/internal/testreport"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// defaultTimeout bounds a command whose settings give no time-out.
const defaultTimeout = 30 * time.Minute

// Unreachable is in the problem of a job that wanted a host which the sandbox refused.
const Unreachable = "the sandbox did not let it reach"

const diskFull = "the disk is full; free some space"

// The shell's exit codes for a program that it cannot start, and for one that it cannot find. Higher ones are for signals.
const (
	cannotStart = 126
	notFound    = 127
)

// step runs one command in a lane of ports. It also reports whether a failure
// was the machine's doing, and so says nothing of the files.
func (e *execution) step(ctx context.Context, check config.Check, lane int, env ...string) (step state.Step, mishap bool) {
	out := &output{log: e.log}
	if len(check.Paths) > 0 {
		out.prefix = "[" + check.Label() + "] "
	}
	fmt.Fprintf(e.log, "%s$ %s\n", out.prefix, check.Run)
	started := time.Now()
	exit, refused, err := e.run(ctx, check, out, slices.Concat(e.ports.lane(e.Ports, lane), env))
	step = state.Step{Name: check.Label(), Exit: exit, Millis: time.Since(started).Milliseconds()}
	if err == nil && exit == 0 {
		return step, false
	}

	report := &out.report
	for _, test := range report.Names() {
		if slices.Contains(e.Known[step.Name], test) {
			step.Known = append(step.Known, test)
		} else {
			step.Failed = append(step.Failed, test)
		}
	}
	if len(step.Known) > 0 || e.Thorough && len(step.Failed) > 0 {
		report.Doubt(os.DirFS(e.Checkout.Dir), e.folderOf(check), check.Run, e.Env)
	}
	step.Problem, mishap = e.cause(ctx, exit, refused, err, out.tail.String())
	step.Unnamed = step.Problem != "" || report.Broken != "" || len(report.Failures) == 0 || exit < 0 || exit >= cannotStart
	if step.Unnamed || len(step.Failed) > 0 {
		step.Problem = fmt.Sprintf("`%s` %s", step.Name, cmp.Or(step.Problem, fmt.Sprint("exited with ", exit)))
		step.Output = evidence(step, out)
	}
	return step, mishap
}

// cause words a failure that is more than an exit code, and reports whether it is the machine's doing.
func (e *execution) cause(ctx context.Context, exit int, refusedHosts []string, err error, end string) (problem string, mishap bool) {
	switch {
	case strings.Contains(strings.ToLower(end), "no space left on device") || disk.Full(e.Checkout.Dir):
		return "failed because " + diskFull, true
	case err != nil:
		return "did not finish: " + err.Error(), ctx.Err() != nil
	case len(refusedHosts) > 0:
		return fmt.Sprintf("exited with %d, and %s %s", exit, Unreachable, words.Join(refusedHosts)), true
	case exit == notFound && e.Sandbox != nil:
		return "needs a program that does not exist, or that the sandbox does not show", true
	case exit == notFound:
		return "needs a program that is not on the PATH recorded when the brief was signed; " +
			"install it, or have the person run gaffer approve PROJECT brief in a terminal that finds it", true
	}
	return "", false
}

func (e *execution) run(ctx context.Context, check config.Check, out *output, env []string) (exit int, refusedHosts []string, err error) {
	defer out.close()
	folder := cmp.Or(check.Dir, e.Folder)
	command := proc.Command{
		Args: []string{"/bin/sh", "-c", check.Run}, Dir: filepath.Join(e.Checkout.Dir, folder),
		Stdout: out, Stderr: out, Timeout: defaultTimeout, Sweep: true,
	}
	if check.Timeout != nil {
		command.Timeout = check.Timeout.Duration
	}
	if info, err := os.Stat(command.Dir); err != nil || !info.IsDir() {
		return -1, nil, fmt.Errorf("its folder %s is not among these files; put it back, or have the person change %s", folder, config.ProjectFile)
	}
	reports, err := expectReports(e.Checkout.Dir, check.JUnit)
	if err != nil {
		return -1, nil, err
	}
	defer os.RemoveAll(reports.scratch)
	command.Env = append(slices.Clone(env), reports.setting())
	if len(e.Known[check.Label()]) > 0 || e.Thorough {
		watch, err := testreport.Watch(os.DirFS(e.Checkout.Dir), folder, check.Run, e.Env, reports.scratch)
		if err != nil {
			return -1, nil, err
		}
		command.Env = append(command.Env, watch...)
	}
	exit, refusedHosts, err = e.launch(ctx, command, sandbox.Policy{Writable: []string{reports.scratch}})
	if exit != 0 {
		reports.read(&out.report)
	}
	return exit, refusedHosts, err
}

// launch runs a command with the project's environment, confined if the job is.
// Its sandbox then also has the paths and hosts of more.
func (e *execution) launch(ctx context.Context, command proc.Command, more sandbox.Policy) (exit int, refusedHosts []string, err error) {
	if e.Sandbox == nil {
		command.Env = slices.Concat(e.Env, command.Env)
		exit, err = command.Run(ctx)
		return exit, nil, err
	}
	policy := *e.Sandbox
	policy.Worktree, policy.GitDir = e.Checkout.Dir, e.Checkout.GitDir
	policy.Readable = slices.Concat(policy.Readable, more.Readable)
	policy.Writable = slices.Concat(policy.Writable, more.Writable)
	policy.Hosts = slices.Concat(policy.Hosts, more.Hosts)
	return sandbox.Run(ctx, policy, command)
}
