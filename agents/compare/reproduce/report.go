package reproduce

import (
	"fmt"
	"strings"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/internal/markdown"
)

func (s Scenario) estimate(column func(totals) []float64) agents.Estimate {
	var runs [][]float64
	for _, m := range s.Seeds {
		runs = append(runs, column(m.totals))
	}
	return agents.EstimateOver(runs)
}

// shareUpright is in words where the episodes all agree, since they then give no interval.
func (s Scenario) shareUpright() string {
	ended, played := 0.0, 0.0
	for _, m := range s.Seeds {
		ended += floats.Sum(m.totals.balanced)
		played += float64(len(m.totals.balanced))
	}
	switch ended {
	case 0:
		return "none"
	case played:
		return "all"
	}
	return s.estimate(func(t totals) []float64 { return t.balanced }).String()
}

// ticksToUpright is over the seeds that balance, and their episodes that end upright.
func (s Scenario) ticksToUpright() string {
	var runs [][]float64
	for _, m := range s.Seeds {
		if !m.balances() {
			continue
		}
		// A mean over some episodes is a ratio. These terms have its value and its error (the delta method).
		terms := make([]float64, len(m.totals.upright))
		for i, ticks := range m.totals.upright {
			terms[i] = *m.Upright + m.totals.balanced[i]*(ticks-*m.Upright)/m.Balanced
		}
		runs = append(runs, terms)
	}
	switch len(runs) {
	case 0:
		return "does not balance"
	case len(s.Seeds):
		return agents.EstimateOver(runs).String()
	}
	return fmt.Sprintf("%s in %d of %d seeds", agents.EstimateOver(runs), len(runs), len(s.Seeds))
}

// Markdown writes the result for people.
func (r *PendulumResult) Markdown() string {
	numbers := [][]string{{"scenario", "task return", "looks", "ticks to upright", "share that end upright", "the paper's one episode"}}
	paper := []string{free: "200 looks, 43 ticks", literal: "101 looks, 47 ticks"}
	for which, s := range r.Scenarios {
		taskReturn := s.estimate(func(t totals) []float64 { return t.taskReturn })
		looks := s.estimate(func(t totals) []float64 { return t.looks })
		numbers = append(numbers, []string{s.Name, taskReturn.String(), looks.String(), s.ticksToUpright(), s.shareUpright(), paper[which]})
	}
	claims := [][]string{{"scenario", "the paper says", "our test", "verdict"}}
	for _, c := range r.Claims {
		claims = append(claims, []string{c.Scenario, c.Says, c.Test, c.verdict()})
	}
	seeds := len(r.Scenarios[free].Seeds)
	var text strings.Builder
	fmt.Fprintf(&text, "# Koseoglu and Ozcelikkale (2020)\n\nTRPO with the paper's Table 1. Each policy plays the same %d episodes.\n", episodesPerPolicy)
	if seeds == 1 {
		fmt.Fprintf(&text, "With one training seed, the 95%% intervals carry only the episodes' error.\n")
	} else {
		fmt.Fprintf(&text, "The 95%% intervals carry the error of both the episodes and the %d training seeds.\n", seeds)
	}
	fmt.Fprintf(&text, "An episode ends upright if its last %d ticks or more are within %g radians; ticks to upright counts only those episodes.\n",
		uprightTicks, uprightAngle)
	fmt.Fprintf(&text, "A policy balances if %g%% of its episodes end upright. In Scenario A a look counts by its accuracy, 1 - beta.\n", 100*reliable)
	fmt.Fprintf(&text, "The literal Scenario B hides the sample's age, so its looks are drawn, not greedy.\n\n%s\n%s", markdown.Table(numbers), markdown.Table(claims))
	return text.String()
}
