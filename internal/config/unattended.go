package config

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"strconv"
	"time"

	"github.com/gaffer-mcp/gaffer/internal/words"
)

// Unattended is the [unattended] table of config.toml. Budgets are in US dollars.
type Unattended struct {
	Workers int `toml:"workers"`
	// Attempts is how often one phase is launched before its task fails.
	Attempts   int      `toml:"attempts"`
	RetryDelay Duration `toml:"retry_delay"`
	// Rounds is how often failed checks and findings may send a task back to its executor.
	Rounds int `toml:"rounds"`
	// Stall is how long an agent may be silent. A healthy one can be for seven minutes.
	Stall Duration `toml:"stall"`
	// ReviewLimit is how many of a project's tasks may await a merge before its workers wait too.
	ReviewLimit int `toml:"review_limit"`
	// QueueLimit is how many tasks may be pending in a project before the HTTP API refuses more.
	QueueLimit int `toml:"queue_limit"`

	// Billing is that of the clients who have neither their own nor a profile.
	Billing    string  `toml:"billing"`
	TaskBudget float64 `toml:"task_budget"`
	GoalBudget float64 `toml:"goal_budget"`
	DayBudget  float64 `toml:"day_budget"`

	// A goal is met by GoalReviews reviews in a row, each of GoalScore or more.
	GoalScore   int `toml:"goal_score"`
	GoalReviews int `toml:"goal_reviews"`

	Plan    Phase `toml:"plan"`
	Execute Phase `toml:"execute"`
	Review  Phase `toml:"review"`
}

// Phase bounds each launch of an agent in one phase.
type Phase struct {
	// Model overrides that of the phase's role.
	Model     string   `toml:"model"`
	TimeLimit Duration `toml:"time_limit"`
	Turns     int      `toml:"turns"`
}

func defaultUnattended() Unattended {
	return Unattended{
		Workers: 3, Attempts: 3, RetryDelay: Duration{5 * time.Second}, Rounds: 5, Stall: Duration{15 * time.Minute},
		ReviewLimit: 20, QueueLimit: 1000, TaskBudget: 20, GoalBudget: 50, DayBudget: 100, GoalScore: 95, GoalReviews: 3,
		Plan:    Phase{TimeLimit: Duration{20 * time.Minute}, Turns: 60},
		Execute: Phase{TimeLimit: Duration{time.Hour}, Turns: 300},
		Review:  Phase{TimeLimit: Duration{20 * time.Minute}, Turns: 80},
	}
}

// settle applies the variables of the tools that gaffer replaces, and checks the result.
func (u *Unattended) settle() error {
	delay := int(u.RetryDelay.Milliseconds())
	for name, setting := range map[string]*int{
		"AUTOPILOT_MAX_CONCURRENT": &u.Workers, "AUTOPILOT_MAX_QUEUE_SIZE": &u.QueueLimit,
		"AUTOPILOT_RETRY_ATTEMPTS": &u.Attempts, "AUTOPILOT_RETRY_DELAY_MS": &delay,
	} {
		if text := os.Getenv(name); text != "" {
			n, err := strconv.ParseUint(text, 10, 31)
			if *setting = int(n); err != nil {
				return fmt.Errorf("%s is %q, which is not a whole number; correct or unset it", name, text)
			}
		}
	}
	u.RetryDelay.Duration = time.Duration(delay) * time.Millisecond
	for name, phase := range map[string]*Phase{"ORCHESTRATOR_MODEL": &u.Plan, "CODING_AGENT_MODEL": &u.Execute, "REVIEW_AGENT_MODEL": &u.Review} {
		if model := os.Getenv(name); model == "inherit" {
			phase.Model = cmp.Or(os.Getenv("ORCHESTRATOR_MODEL"), phase.Model)
		} else {
			phase.Model = cmp.Or(model, os.Getenv("AUTOPILOT_MODEL"), phase.Model)
		}
	}

	for name, value := range map[string]float64{
		"attempts": float64(u.Attempts), "rounds": float64(u.Rounds), "review_limit": float64(u.ReviewLimit), "queue_limit": float64(u.QueueLimit),
		"task_budget": u.TaskBudget, "goal_budget": u.GoalBudget, "day_budget": u.DayBudget,
		"goal_score": float64(u.GoalScore), "goal_reviews": float64(u.GoalReviews),
		"plan.turns": float64(u.Plan.Turns), "execute.turns": float64(u.Execute.Turns), "review.turns": float64(u.Review.Turns),
	} {
		if !(value > 0) || math.IsInf(value, 0) || name == "goal_score" && value > 100 { // written so that nan fails too
			return fmt.Errorf("unattended.%s is %g, which is out of range; correct it, or remove it for the default", name, value)
		}
	}
	return settleBilling(&u.Billing)
}

func settleBilling(billing *string) (err error) {
	if *billing != "" {
		*billing, err = words.Choose("billing", *billing, "subscription", "api-key")
	}
	return err
}
