package measure

import (
	"context"
	"math"
	"slices"
)

// never is the interval of a state after which no look pays.
const never = 0

// stretch is the blind ticks from a seen state to the next look.
type stretch struct {
	interval int
	// earned is its discounted rewards, less the fee. ends is where the look finds it, discounted too.
	earned float64
	ends   []mass
}

func (s stretch) value(values []float64) float64 { return s.earned + expect(s.ends, values) }

// lookout plans the looks of a believer whose controls are given.
type lookout struct {
	*believer
	// bound is by state and control, and no policy earns more. values are what each seen state does earn.
	bound, values []float64
	// horizon is the longest stretch that is followed.
	horizon int
}

// planLooks returns, for each seen state, the ticks until a look gains more than its fee, and more than any later one.
// This is policy iteration over when to stop.
//
// The published rule sets the fee against one tick's regret. But a look serves every tick until the next,
// so at a high price that rule looks too late, or not at all.
func (l *lookout) planLooks(ctx context.Context, reachable []int) ([]float32, error) {
	const rounds = 20
	// A state out of reach is not worth the time. It keeps its value, and a look on the next tick.
	stretches := make([]stretch, l.states())
	for state, value := range l.values {
		stretches[state] = stretch{interval: 1, earned: value}
	}
	var intervals []float32
	for range rounds {
		for _, state := range reachable {
			if ctx.Err() != nil {
				return nil, context.Cause(ctx)
			}
			stretches[state] = l.bestStretch(state)
		}
		improved := make([]float32, len(stretches))
		for state, s := range stretches {
			improved[state] = float32(s.interval)
		}
		if slices.Equal(improved, intervals) {
			break
		}
		intervals = improved
		if err := iterate(ctx, l.values, func(state int) float64 { return stretches[state].value(l.values) }); err != nil {
			return nil, err
		}
	}
	return intervals, nil
}

// negligible is the discounted chance below which later ticks are not followed.
const negligible = 1e-6

// bestStretch follows the belief from a state, and tries the look on each tick.
func (l *lookout) bestStretch(state int) stretch {
	var best stretch
	most := math.Inf(-1)
	consider := func(interval int, earned, weight float64) {
		value := earned + weight*expect(l.next, l.values)
		if value <= most {
			return
		}
		most = value
		best = stretch{interval, earned, best.ends[:0]}
		for _, m := range l.next {
			best.ends = append(best.ends, mass{m.state, weight * m.weight})
		}
	}
	l.see(state)
	// weight is the discounted chance that the episode reaches this tick.
	weight := 1.0
	earned := 0.0
	for ticks := 1; ; ticks++ {
		if earned+weight*slices.Max(l.weigh(l.bound)) <= most {
			return best
		}
		control := l.best()
		for _, m := range l.belief {
			earned += weight * m.weight * l.reward[m.state*l.controls+control]
		}
		l.predict(control)
		onward := weight * l.discount * total(l.next)
		if ticks == l.horizon || onward < negligible {
			// With no look, the values still stand for the time beyond, as they do in the stretches that this is set against.
			consider(never, earned, weight*l.discount)
			return best
		}
		consider(ticks, earned-weight*l.cost, weight*l.discount)
		weight = onward
		l.see(unseen)
	}
}
