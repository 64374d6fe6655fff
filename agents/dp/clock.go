package dp

import (
	"context"
	"math"
	"slices"
)

// Clock is the best policy that looks at a fixed period, and chooses one control at each look.
type Clock struct {
	Period     Ticks    `json:"period"`
	StartValue float64  `json:"start_value"`
	Schedule   Schedule `json:"-"`
}

// better returns the other clock if it is there, and is better by more than rounding.
func (p *problem) better(clock, other *Clock) *Clock {
	if clock == nil || other != nil && other.StartValue > p.toBeat(clock) {
		return other
	}
	return clock
}

func (p *problem) toBeat(clock *Clock) float64 {
	if clock == nil {
		return math.Inf(-1)
	}
	return clock.StartValue + 1e4*p.tolerance(clock.StartValue)
}

// clockSearch is branch and bound: no period in a range can beat the best policy that chooses its intervals within the range.
type clockSearch struct {
	*problem
	optimum *intervals
	best    *Clock
	// likeliest is the optimum's interval from the start. Periods near it go first, so that most ranges are ruled out early.
	likeliest Ticks
	// swept adds up the periods that have been solved for. Past patience, long ones are only sampled, and sampled is set.
	swept   int
	sampled bool
}

const patience, longPeriod = 500_000, 256

// clocks solves for the period 1, and for the best period. Either is nil if its values are not finite.
func (p *problem) clocks(ctx context.Context, optimum *intervals) (everyTick, best *Clock) {
	if p.longest == 1 {
		best = &Clock{1, p.startValue(optimum.values), Schedule{optimum.policy()}}
		return best, best
	}
	start := slices.Index(p.model.Starts, slices.Max(p.model.Starts))
	c := &clockSearch{problem: p, optimum: optimum, likeliest: min(optimum.decisions[start].ticks, p.limit())}
	everyTick = c.within(ctx, 1, 1)
	c.best = p.better(everyTick, p.neverLooking())
	if c.likeliest > 1 && c.likeliest < p.limit() {
		c.try(ctx, c.likeliest)
	}
	c.explore(ctx, 2, p.longest)
	if c.sampled && c.best != nil && c.best.Period != Never {
		for step := c.best.Period / 16; step > 0; step /= 2 {
			centre := c.best.Period
			c.try(ctx, centre-step)
			c.try(ctx, min(centre+step, p.limit()))
		}
	}
	return everyTick, c.best
}

// within returns the best policy for a range of intervals, if it beats the best clock yet.
func (c *clockSearch) within(ctx context.Context, shortest, longest Ticks) *Clock {
	v := c.intervals(shortest, longest)
	copy(v.values, c.optimum.values)
	c.swept += int(v.reach())
	reached, err := v.solve(ctx, c.toBeat(c.best))
	if err != nil || !reached || c.startValue(v.values) <= c.toBeat(c.best) {
		return nil
	}
	if shortest == longest && v.checkDuration(ctx) != nil {
		return nil
	}
	return &Clock{shortest, c.startValue(v.values), Schedule{v.policy()}}
}

func (c *clockSearch) try(ctx context.Context, period Ticks) {
	c.best = c.better(c.best, c.within(ctx, period, period))
}

func (c *clockSearch) explore(ctx context.Context, shortest, longest Ticks) {
	middle := shortest + (longest-shortest)/2
	if longest == Never {
		middle = min(2*shortest, c.limit())
	}
	switch {
	case shortest > c.limit() || c.toBeat(c.best) >= c.startValue(c.optimum.values):
	case shortest == longest:
		c.try(ctx, shortest)
	case c.swept > patience && shortest > longPeriod && longest-shortest <= shortest/8:
		c.try(ctx, middle)
		c.sampled = true
	case c.within(ctx, shortest, longest) == nil:
	case c.likeliest <= middle:
		c.explore(ctx, shortest, middle)
		c.explore(ctx, middle+1, longest)
	default:
		c.explore(ctx, middle+1, longest)
		c.explore(ctx, shortest, middle)
	}
}

// neverLooking is the clock that chooses one control at the start, if that is allowed and has a finite value.
func (p *problem) neverLooking() *Clock {
	if p.longest != Never {
		return nil
	}
	values, q, decisions := filled(p.states, math.Inf(-1)), make([]float64, p.states), make([]decision, p.states)
	for control := range p.actions {
		p.backup(q, p.rewards, control, p.rewards.startFee, p.rewards.held[p.follower(control)])
		for state, x := range q {
			if x >= values[state] {
				values[state], decisions[state] = x, decision{int32(control), Never}
			}
		}
	}
	value := 0.0
	for state, chance := range p.model.Starts {
		if chance > 0 {
			value += chance * values[state]
		}
	}
	if math.IsInf(value, -1) {
		return nil
	}
	return &Clock{Never, value, Schedule{p.policyOf(decisions)}}
}
