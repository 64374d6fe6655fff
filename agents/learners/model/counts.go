package model

import (
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// outcome is how often a state and control have led to something, and the sum of those ticks' rewards.
type outcome struct {
	count, reward float64
	next          int32
	ends          bool
}

// counts holds the ticks of which both ends were seen.
type counts struct {
	states, controls int
	// rows and visits are by state*controls + control.
	rows   [][]outcome
	visits []float64
	// starts is by state.
	starts []float64
	// outcomes is the length of all rows.
	outcomes int
}

func newCounts(task *gym.Task) *counts {
	states, controls := size(task)
	return &counts{
		states: states, controls: controls, rows: make([][]outcome, states*controls),
		visits: make([]float64, states*controls), starts: make([]float64, states),
	}
}

func (c *counts) parts() []any { return []any{&c.rows, &c.visits, &c.starts, &c.outcomes} }

func (c *counts) add(pair, next int, reward float64, ends bool) {
	c.visits[pair]++
	for i := range c.rows[pair] {
		if o := &c.rows[pair][i]; int(o.next) == next && o.ends == ends {
			o.count++
			o.reward += reward
			return
		}
	}
	c.rows[pair] = append(c.rows[pair], outcome{count: 1, reward: reward, next: int32(next), ends: ends})
	c.outcomes++
}

// imagine draws a state that may follow, given that the episode goes on.
func (c *counts) imagine(state, control int, random *gym.Stream) int {
	seen := 0.0
	for _, o := range c.rows[state*c.controls+control] {
		if o.ends {
			continue
		}
		seen += o.count
		if random.Float64()*seen < o.count {
			state = int(o.next)
		}
	}
	return state
}

// rewards returns the least and the greatest mean reward of an outcome, with 0 between them.
func (c *counts) rewards() (least, most float64) {
	for _, row := range c.rows {
		for _, o := range row {
			least, most = min(least, o.reward/o.count), max(most, o.reward/o.count)
		}
	}
	return least, most
}

func (c *counts) header(task *gym.Task) tabular.Header {
	h := tabular.Header{States: tabular.Numbered(c.states), Actions: tabular.Numbered(c.controls), Idle: tabular.NoIdle}
	if idle := task.Description.Idle; idle != nil {
		h.Idle = int(idle[0])
	}
	episodes := 0.0
	for _, count := range c.starts {
		episodes += count
	}
	for _, count := range c.starts {
		h.Starts = append(h.Starts, count/episodes)
	}
	return h
}

// estimate returns the rows of the likeliest model. A control that was never tried ends the episode as
// badly as any could go, so that no plan rests on it.
func (c *counts) estimate(task *gym.Task) func(state, control int) []tabular.Outcome {
	least, _ := c.rewards()
	worst := (least - task.Fees.Look) * horizon(task)
	met := make([]bool, c.states)
	for _, row := range c.rows {
		for _, o := range row {
			met[o.next] = met[o.next] || !o.ends
		}
	}
	return func(state, control int) (row []tabular.Outcome) {
		pair := state*c.controls + control
		if !met[state] && c.starts[state] == 0 {
			return tabular.Absorb(state)
		}
		if c.visits[pair] == 0 {
			return []tabular.Outcome{{Probability: 1, Reward: worst, Next: int32(state), Ends: true}}
		}
		for _, o := range c.rows[pair] {
			row = append(row, tabular.Outcome{Probability: o.count / c.visits[pair], Reward: o.reward / o.count, Next: o.next, Ends: o.ends})
		}
		return row
	}
}
