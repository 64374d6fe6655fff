package belief

import (
	"math"

	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/agents/solvers/pomdp"
)

// Intervals is what to do on seeing each state, by the chance that the second of two regimes holds.
type Intervals struct {
	Regime  string         `json:"regime"`
	Chances []float64      `json:"chances"`
	States  []IntervalsRow `json:"states"`
}

// IntervalsRow has an entry for each chance: the first action, and the ticks until the next look.
type IntervalsRow struct {
	State     any        `json:"state"`
	Actions   []any      `json:"actions"`
	Intervals []dp.Ticks `json:"intervals"`
}

const (
	// mostTabled is the most states that get a row.
	mostTabled = 32
	// chanceSteps cuts the chances from 0 to 1.
	chanceSteps = 20
)

// probes has each chance for each state, if a look shows the state exactly and leaves only two regimes to tell apart.
func (q *question) probes() (probes []pomdp.Probe) {
	isPlain := q.SeenAtReset && q.looking.Blind && !q.looking.Rough && q.looking.Loss == 0 && math.IsInf(q.looking.MaxLooks, 1)
	if len(q.Regimes) != 2 || !isPlain || len(q.Shown) > mostTabled {
		return nil
	}
	for state := range int32(len(q.Shown)) {
		for step := range chanceSteps + 1 {
			chance := float64(step) / chanceSteps
			probes = append(probes, pomdp.Probe{States: []int32{state, state + int32(len(q.Shown))}, Masses: []float64{1 - chance, chance}})
		}
	}
	return probes
}

func (a *answer) intervals() *Intervals {
	if len(a.Probes) == 0 {
		return nil
	}
	table := &Intervals{Regime: a.Regimes[1]}
	for step := range chanceSteps + 1 {
		table.Chances = append(table.Chances, float64(step)/chanceSteps)
	}
	actions := dp.Labels(a.Model.Actions)
	for state, name := range dp.Labels(a.Shown) {
		row := IntervalsRow{State: name}
		for _, opening := range a.Probes[state*len(table.Chances):][:len(table.Chances)] {
			if opening != nil {
				row.Actions = append(row.Actions, actions[a.act(opening.Nodes[0]).control])
				row.Intervals = append(row.Intervals, a.interval(opening))
			}
		}
		// No look finds the state in both regimes.
		if len(row.Actions) > 0 {
			table.States = append(table.States, row)
		}
	}
	if len(table.States) == 0 {
		return nil
	}
	return table
}

func (a *answer) interval(opening *pomdp.Controller) dp.Ticks {
	var ticks dp.Ticks
	for _, node := range opening.Nodes {
		if ticks += a.act(node).ticks; a.act(node).buys() {
			return ticks
		}
	}
	return dp.Never
}
