package dp

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// Clock is the best policy that looks at a fixed period, and chooses one control at each look.
type Clock struct {
	Period     Ticks   `json:"period"`
	StartValue float64 `json:"start_value"`
	// Sampled is set on a best clock if some periods were neither tried nor ruled out, so that one of them may be better.
	Sampled  bool     `json:"sampled,omitempty"`
	Schedule Schedule `json:"-"`
}

// ofSample returns a copy that is marked as the best of a sample. The original may also be the clock of every tick.
func (c Clock) ofSample() *Clock {
	c.Sampled = true
	return &c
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
	tried   map[Ticks]bool
	// last is the longest period that may be the best.
	last Ticks
	// swept adds up the periods that have been solved for. Past its patience, long ones are only sampled, and sampled is set.
	swept   int
	sampled bool
	// solved has the latest solvers' values, as first guesses for like periods.
	solved []guess
}

// Past lastPatience times the patience, the only long periods to be tried are the best one's neighbours.
const longPeriod, lastPatience = 256, 2

// patience is less for a large model, whose every tick is dear.
func (c *clockSearch) patience() int {
	outcomes := 1
	for _, m := range c.actions {
		outcomes += len(m.next)
	}
	return min(500_000, 1_000_000_000/outcomes)
}

// guess is the values that were found for intervals up to longest.
type guess struct {
	longest Ticks
	values  []float64
}

const guessesKept = 16

// clocks solves for the period 1, and for the best period. Either is nil if its values are not finite.
func (p *problem) clocks(ctx context.Context, optimum *intervals) (everyTick, best *Clock) {
	if p.longest == 1 {
		best = &Clock{Period: 1, StartValue: p.startValue(optimum.values), Schedule: Schedule{optimum.policy()}}
		return best, best
	}
	c := &clockSearch{problem: p, optimum: optimum, tried: map[Ticks]bool{1: true}}
	everyTick = c.solve(ctx, 1)
	never := p.neverLooking()
	c.best = p.better(everyTick, never)
	c.last = p.limit()
	// A good clock rules most ranges out, so the likeliest periods go first: the optimum's own, and then powers of two while they gain.
	start := slices.Index(p.model.Starts, slices.Max(p.model.Starts))
	if likeliest := optimum.decisions[start].ticks; likeliest <= c.last {
		c.try(ctx, likeliest)
	}
	// Values often dip after the shortest periods and then rise for long. Each step of that rise would be solved in full.
	if c.states > manyStates {
		c.climb(ctx, 32)
		c.descend(ctx)
	}
	c.climb(ctx, 2)
	if never != nil && p.discount < 1 {
		c.last = min(c.last, c.lastThatMayGain(never))
	}
	c.explore(ctx, 2, p.longest)
	if !c.sampled || c.best == nil {
		return everyTick, c.best
	}
	c.refine(ctx, 16)
	return everyTick, c.best.ofSample()
}

// refine tries periods on both sides of the best, first a fraction of it away and then ever nearer.
func (c *clockSearch) refine(ctx context.Context, fraction Ticks) {
	if c.best == nil || c.best.Period == Never {
		return
	}
	for step := c.best.Period / fraction; step > 0; step /= 2 {
		centre := c.best.Period
		if c.states > manyStates && centre > longPeriod && step < centre/64 && c.swept > c.patience() {
			return
		}
		c.try(ctx, max(centre-step, 1))
		if c.best.Period == centre {
			c.try(ctx, min(centre+step, c.limit()))
		}
	}
}

// climb doubles a period while that gains.
func (c *clockSearch) climb(ctx context.Context, period Ticks) {
	for ; period/2 < c.last; period *= 2 {
		c.try(ctx, min(period, c.last))
		if c.best == nil || c.best.Period != period {
			return
		}
	}
}

// descend halves the best period while that gains.
func (c *clockSearch) descend(ctx context.Context) {
	for c.best != nil && c.best.Period != Never && c.best.Period > 1 && !c.tried[c.best.Period/2] {
		c.try(ctx, c.best.Period/2)
	}
}

// lastThatMayGain returns the period past which even playing the optimum from the first look on would not beat the best clock.
func (c *clockSearch) lastThatMayGain(never *Clock) Ticks {
	lead := 0.0
	for _, held := range c.rewards.held {
		for state, x := range held {
			lead = max(lead, c.optimum.values[state]-x)
		}
	}
	ticks := math.Log((c.toBeat(c.best)-never.StartValue)/lead) / math.Log(c.discount)
	return Ticks(min(max(ticks, 1), maxInterval))
}

// from returns a solver for a range of intervals. It begins at the values of the nearest range, or else the optimum's.
func (c *clockSearch) from(shortest, longest Ticks) *intervals {
	v := c.optimum.sibling(longest).intervalsFrom(shortest)
	copy(v.values, c.optimum.values)
	if len(c.solved) > 0 && c.states > manyStates {
		distance := func(g guess) float64 { return math.Abs(math.Log(float64(g.longest) / float64(longest))) }
		nearest := slices.MinFunc(c.solved, func(a, b guess) int { return cmp.Compare(distance(a), distance(b)) })
		copy(v.values, nearest.values)
	}
	c.swept += int(v.reach())
	return v
}

// beats runs a solver, and reports whether its start value is above the best clock's.
func (c *clockSearch) beats(ctx context.Context, v *intervals) bool {
	reached, err := v.solve(ctx, c.toBeat(c.best))
	if err != nil {
		return false
	}
	if len(c.solved) == guessesKept {
		c.solved = slices.Delete(c.solved, 0, 1)
	}
	c.solved = append(c.solved, guess{v.longest, v.values})
	return reached && c.startValue(v.values) > c.toBeat(c.best)
}

// solve returns the clock of a period, if it is the best yet.
func (c *clockSearch) solve(ctx context.Context, period Ticks) *Clock {
	v := c.from(period, period)
	if !c.beats(ctx, v) || v.checkDuration(ctx) != nil {
		return nil
	}
	return &Clock{Period: period, StartValue: c.startValue(v.values), Schedule: Schedule{v.policy()}}
}

func (c *clockSearch) try(ctx context.Context, period Ticks) {
	if !c.tried[period] {
		c.tried[period] = true
		c.best = c.better(c.best, c.solve(ctx, period))
	}
}

// rulesOut reports whether no period in a range can beat the best clock. A doubt is settled by splitting the range.
func (c *clockSearch) rulesOut(ctx context.Context, shortest, longest Ticks) bool {
	// On a large model, ruling out all longer periods at once costs more than trying those up to the last.
	// With no discount there is no last but the solver's limit.
	if longest == Never && c.states > manyStates && c.discount < 1 {
		return false
	}
	if longest != Never && c.best != nil && shortest <= c.best.Period && c.best.Period <= longest {
		return false
	}
	v := c.from(shortest, longest)
	v.hasty = true
	return !c.beats(ctx, v)
}

func (c *clockSearch) explore(ctx context.Context, shortest, longest Ticks) {
	middle := shortest + (longest-shortest)/2
	if longest == Never {
		middle = min(2*shortest, c.last)
	}
	switch {
	case shortest > c.last || c.toBeat(c.best) >= c.startValue(c.optimum.values):
	case c.swept > lastPatience*c.patience() && shortest > longPeriod:
		c.sampled = true
	case shortest == longest:
		before := c.best
		c.try(ctx, shortest)
		// Its neighbours would each beat it in turn, all the way up the slope.
		if c.best != before && c.states > manyStates {
			c.refine(ctx, 4)
		}
	case c.swept > c.patience() && shortest > longPeriod && longest-shortest <= shortest/8:
		c.try(ctx, middle)
		c.sampled = true
	case !c.rulesOut(ctx, shortest, longest):
		halves := [][2]Ticks{{shortest, middle}, {middle + 1, longest}}
		// The half that is nearer the best clock is likelier to hold a better one.
		if c.states > manyStates && longest != Never && c.best != nil && c.best.Period > middle {
			slices.Reverse(halves)
		}
		for _, half := range halves {
			c.explore(ctx, half[0], half[1])
		}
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
	return &Clock{Period: Never, StartValue: value, Schedule: Schedule{p.policyOf(decisions)}}
}
