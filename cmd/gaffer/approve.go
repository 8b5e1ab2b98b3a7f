package main

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/gaffer-mcp/gaffer/internal/gate"
	"github.com/gaffer-mcp/gaffer/internal/limit"
	"github.com/gaffer-mcp/gaffer/internal/ship"
	"github.com/gaffer-mcp/gaffer/internal/workspace"
	"github.com/gaffer-mcp/gaffer/state"
)

// approval is one run of gaffer approve.
type approval struct {
	task, waive, block string
	metrics            []string
	asker
}

func approveCommand() *cobra.Command {
	var a approval
	command := &cobra.Command{
		Use:   "approve [PROJECT [GATE]]",
		Short: "Sign a gate, after seeing what you sign",
		Long:  "Sign a gate as a person, after seeing what you sign. With no gate, go through all that waits for you.",
		Example: "  gaffer approve\n  gaffer approve acme/shop brief\n" +
			`  gaffer approve acme/shop security --task T12 --waive "internal prototype"`,
		Args:              cobra.MaximumNArgs(2),
		ValidArgsFunction: completeGates,
		RunE: thenDrain(func(command *cobra.Command, s ship.Ship, args []string) error {
			a.asker = newAsker(command, a.yes)
			switch given := command.Flags().Changed; {
			case given("waive") && given("block"):
				return misuse{errors.New("--waive opens a gate and --block shuts it; give only one of them")}
			case len(args) == 2:
				return a.one(s, args[0], args[1])
			case slices.ContainsFunc([]string{"task", "waive", "block", "metric"}, given):
				return misuse{errors.New("--task, --waive, --block and --metric are about one gate; name the project and the gate")}
			}
			return a.all(s, args)
		}),
	}
	flags := command.Flags()
	flags.StringVar(&a.task, "task", "", "the `ID` of the task, for a gate on one")
	flags.StringVar(&a.waive, "waive", "", "open the gate without its proof, for this `REASON`")
	flags.StringVar(&a.block, "block", "", "shut the gate, for this `REASON`")
	flags.StringArrayVar(&a.metrics, "metric", nil, "a measured `NAME=VALUE`, for a gate with thresholds")
	flags.BoolVarP(&a.yes, "yes", "y", false, "sign without asking; needs no terminal")
	return command
}

func (a approval) one(s ship.Ship, projectName, gateName string) error {
	ctx := a.command.Context()
	project, err := findProject(ctx, s, projectName)
	if err != nil {
		return err
	}
	var task state.Task
	if a.task != "" {
		if task, err = s.TaskIn(ctx, project, a.task); err != nil {
			return err
		}
	}
	if gateName, err = s.Propose(ctx, person, project, gateName); err != nil {
		return err
	}
	policy, g, work, err := s.AtGate(ctx, person, project, task, gateName)
	if err != nil {
		return err
	}
	signed, err := a.sign(s, policy, g, work)
	if err == nil && !signed {
		err = errors.New("nothing was signed")
	}
	return err
}

// all goes on past whatever cannot be signed, so that one project holds up no other.
func (a approval) all(s ship.Ship, args []string) error {
	projects, err := chosenProjects(a.command.Context(), s, args)
	shown := map[string]bool{}
	for _, project := range projects {
		if err = errors.Join(err, a.walk(s, project, shown)); a.interrupted() {
			break
		}
	}
	if err == nil && len(shown) == 0 {
		say(a.command, "Nothing waits for your signature.")
	}
	return err
}

// walk offers each gate that waits and has not been shown. Signing one can
// bring another within reach, so it then looks again.
func (a approval) walk(s ship.Ship, project state.Project, shown map[string]bool) error {
	ctx := a.command.Context()
	policy, err := s.Current(ctx, project)
	if err != nil {
		return err
	}
	approvals, err := s.Approvals(ctx, policy, limit.SprintTasks)
	before := len(shown)
	for _, due := range approvals {
		if name := policy.ApproveCommand(due.Gate, due.Work.Task); !shown[name] {
			_, failure := a.sign(s, policy, due.Gate, due.Work)
			if shown[name], err = true, errors.Join(err, failure); a.interrupted() {
				return err
			}
		}
	}
	if len(shown) > before {
		err = errors.Join(err, a.walk(s, project, shown))
	}
	return err
}

func (a approval) interrupted() bool { return a.command.Context().Err() != nil }

func (a approval) decision() (d gate.Decision, verb string, err error) {
	d.Verdict, verb = state.VerdictApproved, "Sign"
	if a.command.Flags().Changed("waive") {
		d.Verdict, d.Notes, verb = state.VerdictWaived, a.waive, "Waive"
	} else if a.command.Flags().Changed("block") {
		d.Verdict, d.Notes, verb = state.VerdictBlocked, a.block, "Block"
	}
	for _, typed := range a.metrics {
		name, text, _ := strings.Cut(typed, "=")
		value, err := workspace.ParseNumber(text)
		if err != nil {
			return d, verb, misuse{fmt.Errorf("--metric %s: %w", typed, err)}
		}
		d.Metrics = append(d.Metrics, state.Metric{Name: name, Value: value})
	}
	return d, verb, nil
}

func (a approval) sign(s ship.Ship, policy *gate.Policy, g gate.Gate, work gate.Work) (signed bool, err error) {
	ctx := a.command.Context()
	d, verb, err := a.decision()
	if err != nil {
		return false, err
	}
	exhibit, err := policy.Exhibit(ctx, g, work, d.Metrics)
	if err != nil && (d.Verdict == state.VerdictApproved || g.PerTask()) {
		return false, err
	} else if err != nil {
		exhibit.Text = err.Error()
	}
	say(a.command, "%s", exhibit.Text)
	if err := a.ready("nothing was signed"); err != nil {
		return false, err
	}
	if yes, err := a.confirm(fmt.Sprintf("%s the %s gate of %s?", verb, g.Name, policy.Project)); !yes {
		return false, err
	}
	d.Seal = exhibit.Seal
	if err := policy.Sign(ctx, person, g, work, d); err != nil {
		return false, err
	}
	if policy, err = s.Current(ctx, policy.Project); err != nil {
		return true, err
	}
	result, err := policy.Result(ctx, g, work)
	if err == nil && result.Verdict != d.Verdict {
		return true, errors.New(result.Why)
	}
	say(a.command, "The %s gate of %s is %s.", g.Name, policy.Project, d.Verdict)
	return true, err
}
