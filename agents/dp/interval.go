package dp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// decision is a control and the ticks until the next look.
type decision struct{ control, ticks int32 }

// intervals is policy iteration over Hansen and Cohen's pairs of a control and an interval.
type intervals struct {
	*evaluator
	// Intervals run from shortest to most. If unimodal, a search stops at its first decline.
	shortest, most int
	unimodal       bool

	values    []float64
	decisions []decision
	strings   map[decision][]int32
}

func (p *problem) intervals(most int) *intervals {
	return &intervals{
		evaluator: p.evaluator(), shortest: 1, most: most,
		values: make([]float64, p.states), decisions: make([]decision, p.states), strings: map[decision][]int32{},
	}
}

func (v *intervals) policy() Policy {
	policy := make(Policy, v.states)
	for state, d := range v.decisions {
		if v.terminal[state] {
			continue
		}
		if policy[state] = v.strings[d]; policy[state] == nil {
			v.strings[d] = v.interval(int(d.control), int(d.ticks))
			policy[state] = v.strings[d]
		}
	}
	return policy
}

// sweep calls visit with the value in every state of each decision in range, and of those in use.
// It works back from the look, so one more tick costs one more sparse product.
func (v *intervals) sweep(ctx context.Context, visit func(d decision, q []float64) (more bool)) {
	tail, q, followed := make([]float64, v.states), make([]float64, v.states), make([]float64, v.states)
	backup := func(dst []float64, action int, fee float64) {
		m := &v.actions[action]
		for state := range dst {
			dst[state] = m.reward[state] - fee + v.discount*m.expect(state, tail)
		}
	}
	for follower := range v.actions {
		copy(tail, v.values)
		more, fee := v.follower(follower) == follower, v.lookFee
		for ticks := 1; more && ticks <= v.most && ctx.Err() == nil; ticks++ {
			backup(followed, follower, fee)
			if ticks >= v.shortest {
				more = visit(decision{int32(follower), int32(ticks)}, followed)
				for control := range v.actions {
					if control != follower && v.follower(control) == follower {
						backup(q, control, fee)
						more = visit(decision{int32(control), int32(ticks)}, q) || more
					}
				}
			}
			tail, followed, fee = followed, tail, 0
		}
	}
}

// improve makes the decisions greedy for the values, which it backs up once.
// It returns the largest rise in a value, the largest change, and whether any decision changed.
func (v *intervals) improve(ctx context.Context) (rise, moved float64, changed bool) {
	lowest := math.Inf(-1)
	best, kept := slices.Repeat([]float64{lowest}, v.states), slices.Repeat([]float64{lowest}, v.states)
	chosen, slack := make([]decision, v.states), v.tolerance(v.values)
	previous := map[int32][]float64{}
	v.sweep(ctx, func(d decision, q []float64) bool {
		climbing := !v.unimodal
		if v.unimodal && previous[d.control] == nil {
			previous[d.control] = slices.Repeat([]float64{lowest}, v.states)
		}
		last := previous[d.control]
		for state, x := range q {
			if d == v.decisions[state] {
				kept[state], climbing = x, true
			}
			if last != nil {
				if x < last[state] {
					last[state] = math.Inf(1)
					climbing = climbing || kept[state] == lowest && v.decisions[state].control == d.control
					continue
				}
				last[state], climbing = x, true
			}
			if x > best[state]+slack {
				best[state], chosen[state] = x, d
			}
		}
		return climbing
	})
	for state := range best {
		if v.terminal[state] {
			continue
		}
		if best[state] > kept[state]+slack {
			v.decisions[state], kept[state], changed = chosen[state], best[state], true
		}
		gain := kept[state] - v.startFee - v.values[state]
		rise, moved = max(rise, gain), max(moved, math.Abs(gain))
		v.values[state] += gain
	}
	return rise, moved, changed
}

// solve runs policy iteration. It gives up, and reports false, once the start value cannot reach floor.
func (v *intervals) solve(ctx context.Context, floor float64) (bool, error) {
	settled, exactSum, round := false, math.Inf(-1), 0
	if v.discount == 1 && v.shortest == 1 {
		controls, err := v.finiteControls()
		if err != nil {
			return false, err
		}
		for state, control := range controls {
			v.decisions[state] = decision{control, 1}
		}
		if err := v.evaluate(ctx, v.values, v.policy(), exact); err != nil {
			return false, err
		}
	}
	contraction := math.Pow(v.discount, float64(v.shortest))
	for {
		rise, moved, changed := v.improve(ctx)
		if ctx.Err() != nil {
			return false, context.Cause(ctx)
		}
		if !changed && settled {
			return true, nil
		}
		if contraction < 1 && v.startValue(v.values)+rise*contraction/(1-contraction) < floor {
			return false, nil
		}
		// A policy that is about to change again need not be known exactly.
		// Only the second bound on its error is sure to end the iteration, but the first nearly always does.
		precision := moved * 0.1
		if round++; round > 40 || v.discount == 1 {
			precision *= 1 - contraction
		}
		if settled = !changed || precision < v.tolerance(v.values); settled {
			precision = exact
		}
		if err := v.evaluate(ctx, v.values, v.policy(), precision); err != nil {
			return false, err
		}
		// Rounding must not keep policies of equal worth trading places for ever.
		if sum := floats.Sum(v.values); settled && sum <= exactSum {
			return true, nil
		} else if settled {
			exactSum = sum
		}
	}
}
