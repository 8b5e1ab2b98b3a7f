package gate

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/gaffer-mcp/gaffer/internal/config"
	"github.com/gaffer-mcp/gaffer/internal/words"
	"github.com/gaffer-mcp/gaffer/state"
)

// examine holds an approval against the signer's own findings. It refuses one
// with findings missing, and turns one whose findings fall short into a block.
func (g Gate) examine(who state.Actor, task state.Task, d Decision) (Decision, error) {
	var shortfalls []string
	// A person has been shown the criteria, and answers for them by signing.
	if g.Criteria && !who.Person {
		answers, err := answerEach(task.Criteria(), d.Answers)
		if err != nil {
			return d, fmt.Errorf("cannot sign the %s gate of %s: %w", g.Name, task.ID, err)
		}
		d.Answers = answers
	}
	for _, answer := range d.Answers {
		if !answer.Met {
			shortfalls = append(shortfalls, "not met: "+answer.Criterion)
		}
	}
	for _, threshold := range g.Thresholds {
		measured := false
		for _, metric := range d.Metrics {
			if sameName(metric.Name, threshold.Metric) {
				measured = true
				if !threshold.Holds(metric.Value) {
					shortfalls = append(shortfalls, fmt.Sprintf("measured %g, but needs %s", metric.Value, threshold))
				}
			}
		}
		if !measured {
			return d, missingMetric(g, threshold)
		}
	}
	if len(shortfalls) > 0 {
		d.Verdict, d.Notes = state.VerdictBlocked, strings.TrimSpace(strings.Join(shortfalls, "; ")+"\n"+d.Notes)
	}
	return d, nil
}

func missingMetric(g Gate, threshold config.Threshold) error {
	return fmt.Errorf("cannot sign the %s gate without a value for %s; give metrics for each of: %s", g.Name, threshold.Metric, words.Join(g.Thresholds))
}

// answerEach pairs each criterion with the answer that repeats its text or
// gives its number. Answers to anything else are kept, after those.
func answerEach(criteria []string, given state.Answers) (state.Answers, error) {
	plain := func(text string) string { return strings.TrimRight(words.OneLine(text), ".") }
	rest := slices.Clone(given)
	var answers state.Answers
	var unanswered []string
	for n, criterion := range criteria {
		i := slices.IndexFunc(rest, func(a state.Answer) bool {
			return strings.EqualFold(plain(a.Criterion), plain(criterion)) || plain(a.Criterion) == strconv.Itoa(n+1)
		})
		if i < 0 || rest[i].Met && strings.TrimSpace(rest[i].Evidence) == "" {
			unanswered = append(unanswered, fmt.Sprintf("%d. %q", n+1, criterion))
			continue
		}
		rest[i].Criterion = criterion
		answers, rest = append(answers, rest[i]), slices.Delete(rest, i, i+1)
	}
	if len(unanswered) > 0 {
		return nil, fmt.Errorf("no answer with evidence for %s; give criteria: [{criterion, met, evidence}], naming each by its text or number",
			words.Join(unanswered))
	}
	return append(answers, rest...), nil
}
