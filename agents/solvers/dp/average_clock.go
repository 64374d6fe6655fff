package dp

import (
	"context"
	"math"
)

// averageClocks is branch and bound, as clockSearch is for a return.
type averageClocks struct {
	*longRun
	optimum *averages
	best    *Clock
	tried   map[Ticks]bool
	// last is the longest period that is tried. There may be no best: where one look settles the
	// long run, every longer period saves on the looks that follow.
	last Ticks
	// unfinished is set if longer periods were not ruled out.
	unfinished bool
	// swept adds up the cost of a product for each period tried. Past samplingFrom, long periods are only sampled, and sampled is set.
	swept   float64
	sampled bool
	// Once the work has reached mostWork, only the best period's neighbours are tried.
	mostWork float64
}

const samplingFrom, clockWork = 2e7, 1e9

// clocks adds the period 1 and the best period to an answer. Either is nil if floating point cannot give it.
func (l *longRun) clocks(ctx context.Context, optimum *averages, a *answer) {
	if l.longest == 1 {
		a.everyTick = &Clock{Period: 1, StartValue: l.startValue(a.values), Schedule: a.schedule}
		a.bestClock = a.everyTick
		return
	}
	c := &averageClocks{longRun: l, optimum: optimum, tried: map[Ticks]bool{}, last: l.longest, mostWork: l.work + clockWork}
	c.try(ctx, 1)
	a.everyTick = c.best
	if l.longest == Never {
		c.best = c.better(c.best, l.neverLooking())
		c.last = min(max(1024, 4*optimum.reach()), l.limit())
	} else {
		c.try(ctx, c.last)
	}
	// A good clock rules most ranges out, so powers of two go first, while they gain.
	for period := Ticks(2); period/2 < c.last; period *= 2 {
		c.try(ctx, min(period, c.last))
		if c.best == nil || c.best.Period != period {
			break
		}
	}
	c.explore(ctx, 2, l.longest)
	if c.sampled && c.best != nil && c.best.Period != Never {
		for step := c.best.Period / 4; step > 0 && c.work < c.mostWork+clockWork; step /= 2 {
			centre := c.best.Period
			c.try(ctx, centre-step)
			c.try(ctx, min(centre+step, c.last))
		}
	}
	a.bestClock = c.best
	if c.sampled && c.best != nil && c.mayGain() {
		a.bestClock = c.best.ofSample()
	}
	if c.unfinished && c.mayGain() {
		a.lastPeriod = c.last
	}
}

func (c *averageClocks) mayGain() bool {
	return c.toBeat(c.best) < c.optimum.startGain()+c.optimum.unexplored
}

func (c *averageClocks) from(shortest, longest Ticks) *averages {
	v := c.averages(shortest, longest, c.optimum.decisions)
	v.terms = c.optimum.terms
	c.swept += float64(v.reach()) * c.productCost()
	return v
}

func (c *averageClocks) try(ctx context.Context, period Ticks) {
	if c.tried[period] {
		return
	}
	c.tried[period] = true
	v := c.from(period, period)
	if v.solve(ctx, math.Inf(1)) != nil || v.startGain() <= c.toBeat(c.best) {
		return
	}
	if best := v.bestBias(ctx); best.checkTransients(ctx) == nil && best.checkCancelling() == nil {
		c.best = &Clock{Period: period, StartValue: c.startValue(best.gains()), Schedule: Schedule{best.chain.policy}}
	}
}

// rulesOut reports whether no period in a range can beat the best clock.
func (c *averageClocks) rulesOut(ctx context.Context, shortest, longest Ticks) bool {
	if c.best == nil || longest != Never && shortest <= c.best.Period && c.best.Period <= longest {
		return false
	}
	v := c.from(shortest, longest)
	return v.solve(ctx, c.toBeat(c.best)) == nil && v.startGain()+v.unexplored <= c.toBeat(c.best)
}

func (c *averageClocks) explore(ctx context.Context, shortest, longest Ticks) {
	middle := shortest + (longest-shortest)/2
	if longest == Never {
		middle = min(2*shortest, c.last)
	}
	switch {
	case !c.mayGain() || ctx.Err() != nil:
	case shortest > c.last:
		c.unfinished = true
	case c.work > c.mostWork:
		c.sampled = true
	case shortest == longest:
		c.try(ctx, shortest)
	case c.swept > samplingFrom && shortest > longPeriod/4 && longest-shortest <= shortest/8:
		c.try(ctx, middle)
		c.sampled = true
	case !c.rulesOut(ctx, shortest, longest):
		if longest == Never {
			c.try(ctx, middle)
		}
		// The half that is nearer the best clock is likelier to better it.
		if longest == Never || c.best != nil && c.best.Period > middle {
			c.explore(ctx, middle+1, longest)
			c.explore(ctx, shortest, middle)
		} else {
			c.explore(ctx, shortest, middle)
			c.explore(ctx, middle+1, longest)
		}
	}
}

// neverLooking is the clock that chooses one control at the start.
func (l *longRun) neverLooking() *Clock {
	q, best, decisions := l.terms(2), l.terms(2), make([]decision, l.states)
	for control := range l.actions {
		l.backupTerms(q, control, 0, l.held[l.follower(control)])
		for state, x := range q[gain] {
			lead, noise := x-best[gain][state], finest*max(math.Abs(x), l.smallest)
			if control == 0 || lead > noise || lead >= -noise && q[bias][state] > best[bias][state] {
				best[gain][state], best[bias][state] = x, q[bias][state]
				decisions[state] = decision{int32(control), Never}
			}
		}
	}
	return &Clock{Period: Never, StartValue: l.startValue(best[gain]), Schedule: Schedule{l.policyOf(decisions)}}
}
