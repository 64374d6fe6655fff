package model

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/peekgym/peekgym/agents"
	"github.com/peekgym/peekgym/agents/solvers/dp"
	"github.com/peekgym/peekgym/gym"
	"github.com/peekgym/peekgym/gym/tabular"
)

// solveOnClock returns each state's controls until the next look, of which the last is held.
//
// The solver times its own looks, so it is given a task in which only the clock's are worth taking. Each tick
// pays a large wage, and each look costs the wages of a whole period. No episode ends, so no control changes either.
func (c *counts) solveOnClock(ctx context.Context, clock *gym.Clock, budget float64) (agents.Tensors, error) {
	const longestString = 128
	task := clock.Task
	looking, err := task.Looking()
	if err != nil {
		return nil, err
	}
	discount := min(task.Rules.Discount, 0.999)
	ticks := min(cmp.Or(clock.Period, longestString), longestString, int(math.Ceil(3*horizon(task))))
	// The real fee is spread over its period. It falls due only while the episode lasts, which may change the best control.
	upkeep := task.Fees.Bonus
	if clock.Period > 0 {
		upkeep -= task.Fees.Look / float64(clock.Period)
	}
	least, most := c.rewards()
	// Rewards are scaled to a span of 1, so the wage of a period's last tick outweighs all that an earlier look could gain.
	span, last := cmp.Or(most-least+math.Abs(upkeep), 1), math.Pow(discount, float64(ticks-1))
	wage := 1 / (1 - discount) / last

	header, estimate, over := c.header(task), c.estimate(task), c.states
	header.States, header.Starts = tabular.Numbered(c.states+1), append(header.Starts, 0)
	model := tabular.New(header, func(state, control int) []tabular.Outcome {
		if state == over {
			return []tabular.Outcome{{Probability: 1, Reward: wage, Next: int32(over)}}
		}
		row := estimate(state, control)
		for i, o := range row {
			row[i] = tabular.Outcome{Probability: o.Probability, Reward: (o.Reward+upkeep)/span + wage, Next: o.Next}
			if o.Ends {
				row[i].Next = int32(over)
			}
		}
		return row
	})
	options := gym.Options{
		"sensing": "plan", "max_interval": ticks, "discount": discount, "fee_timing": "start", "cost": wage * (1 - last*discount) / (1 - discount),
	}
	if !looking.Steers {
		options["sensing"] = "interval"
	}
	forced, err := taskOf(task, model, options)
	if err != nil {
		return nil, err
	}
	settings := dp.Defaults()
	settings.Budget, settings.AsPlayed, settings.SkipClocks = budget, true, true
	solution, err := dp.Solve(ctx, forced, settings)
	if err := cmp.Or(context.Cause(ctx), err); err != nil {
		return nil, err
	}
	controls := make([]float32, c.states*ticks)
	for state, choice := range solution.Schedule[0][:c.states] {
		for tick := 0; tick < ticks && len(choice.Controls) > 0; tick++ {
			controls[state*ticks+tick] = float32(choice.Control(tick))
		}
	}
	return agents.Tensors{"controls": {Shape: []int{c.states, ticks}, Values: controls}}, nil
}

func playOnClock(clock *gym.Clock, tensors agents.Tensors) (agents.Policy, error) {
	states, controls := size(clock.Task)
	ticks := max(1, len(tensors["controls"].Values)/states)
	table, err := tensors.Take("controls", states, ticks)
	if err != nil {
		return nil, err
	}
	if slices.Min(table) < 0 || slices.Max(table) >= float32(controls) {
		return nil, errors.New("the policy names a control that the task does not have")
	}
	view := &clock.View.Sight
	width, observed := view.Action.Width(), view.Observation.Width()
	return agents.WithClock(func(streams []gym.Stream) agents.Actor {
		seen, age := make([]int, len(streams)), 0
		return func(actions, observations []float32) {
			for lane := range seen {
				if age == 0 {
					seen[lane] = int(observations[lane*observed])
				}
				for i := range width {
					actions[lane*width+i] = table[seen[lane]*ticks+min(age+i, ticks-1)]
				}
			}
			age++
			if view.MultiTick || age == clock.Period {
				age = 0
			}
		}
	}, clock), nil
}
