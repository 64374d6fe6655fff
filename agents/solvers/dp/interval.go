package dp

import (
	"context"
	"math"
	"slices"
)

// decision is a control and the ticks until the next look.
type decision struct {
	control int32
	ticks   Ticks
}

// intervals is policy iteration over Hansen and Cohen's pairs of a control and an interval.
type intervals struct {
	*evaluator
	// Intervals run from shortest to the problem's longest. If unimodal, a search stops at its first decline.
	shortest Ticks
	unimodal bool
	// hasty stops solving as soon as the start value seems to be above the floor.
	hasty bool
	// reachesOut lets sweeps try longer intervals than those in use. A large model first
	// settles without, since its early policies take very long ones that they soon give up.
	reachesOut bool

	values    []float64
	decisions []decision
	// noise is the least gain that counts in each state, and greatest the best value that the latest sweep saw there.
	noise, greatest []float64
	// unexplored bounds what a state could gain from an interval beyond the solver's limit.
	unexplored float64
}

// intervals returns a solver for the intervals from shortest to longest.
func (p *problem) intervals(shortest, longest Ticks) *intervals {
	return p.capped(longest).evaluator().intervalsFrom(shortest)
}

func (e *evaluator) intervalsFrom(shortest Ticks) *intervals {
	return &intervals{
		evaluator: e, shortest: shortest, reachesOut: e.states <= manyStates,
		values: make([]float64, e.states), decisions: make([]decision, e.states), noise: filled(e.states, e.floor()),
	}
}

// policyOf spells decisions out. The controls are shared.
func (p *problem) policyOf(decisions []decision) Policy {
	controls := make([][]int32, len(p.actions))
	for control := range controls {
		controls[control] = []int32{int32(control), int32(p.follower(control))}
	}
	policy := make(Policy, p.states)
	for state, d := range decisions {
		if p.decides[state] {
			policy[state] = Choice{controls[p.model.StandIn(state, int(d.control))], d.ticks}
		}
	}
	return policy
}

func (v *intervals) policy() Policy { return v.policyOf(v.decisions) }

// greedy finds each state's best decision, its value, and the value of the decision in use.
func (v *intervals) greedy(ctx context.Context, thorough bool) (chosen []decision, best, kept []float64) {
	chosen, best, kept = make([]decision, v.states), filled(v.states, math.Inf(-1)), filled(v.states, math.Inf(-1))
	v.greatest, v.unexplored = best, 0
	users := map[decision][]int32{}
	for state, d := range v.decisions {
		users[d] = append(users[d], int32(state))
	}
	declines := declines{previous: make([][]float64, len(v.actions))}
	v.sweep(ctx, v.rewards, v.values, thorough, func(d decision, q []float64) bool {
		for _, state := range users[d] {
			kept[state] = q[state]
		}
		more := true
		if v.unimodal && d.ticks != Never {
			q, more = declines.hide(d, q)
			more = more || slices.Contains(kept, math.Inf(-1))
		}
		for state, x := range q {
			// The noise of a policy that was worth far less must not hide the differences among better ones.
			if x > best[state] && x-best[state] > min(v.noise[state]/2, v.tolerance(x)) {
				best[state], chosen[state] = x, d
			}
		}
		return more
	})
	return chosen, best, kept
}

// declines is the 1993 paper's search, which tries no interval after one that is worse than the last.
type declines struct {
	// previous has each control's values at the last interval, or +Inf once they have declined.
	previous [][]float64
}

// hide returns a decision's values with -Inf where they have declined, and whether some have not.
func (s *declines) hide(d decision, q []float64) (shown []float64, climbing bool) {
	if s.previous[d.control] == nil {
		s.previous[d.control] = filled(len(q), math.Inf(-1))
	}
	last := s.previous[d.control]
	shown = filled(len(q), math.Inf(-1))
	for state, x := range q {
		if x < last[state] {
			last[state] = math.Inf(1)
		} else {
			last[state], shown[state], climbing = x, x, true
		}
	}
	return shown, climbing
}

// progress is what one improvement did.
type progress struct {
	// rise is the largest rise in a value, and moved the largest change that is more than rounding.
	rise, moved float64
	changed     bool
}

// improve makes the decisions greedy for the values, which it backs up once.
func (v *intervals) improve(ctx context.Context, thorough bool) (p progress) {
	chosen, best, kept := v.greedy(ctx, thorough)
	for state, decides := range v.decides {
		if !decides {
			continue
		}
		if best[state] > kept[state]+v.noise[state] {
			v.decisions[state], kept[state], p.changed = chosen[state], best[state], true
		}
		value := kept[state] - v.rewards.startFee
		p.rise = max(p.rise, value-v.values[state])
		if change := math.Abs(value - v.values[state]); change > 100*v.noise[state] {
			p.moved = max(p.moved, change)
		}
		v.values[state] = value
	}
	return p
}

// contraction bounds the discounted chance that any decision reaches its look.
func (v *intervals) contraction(ctx context.Context) float64 {
	if v.discount < 1 || v.states <= manyStates || v.longest == Never {
		return math.Pow(v.discount, float64(v.shortest))
	}
	most := 0.0
	v.sibling(v.shortest).intervalsFrom(v.shortest).sweep(ctx, payoff{}, filled(v.states, 1), false, func(_ decision, chances []float64) bool {
		most = max(most, slices.Max(chances))
		return true
	})
	// Endings that are rarer might be only rounding.
	if most > 0.999 {
		return 1
	}
	return most
}

// solve runs policy iteration. It gives up, and reports false, once the start value cannot reach floor.
func (v *intervals) solve(ctx context.Context, floor float64) (bool, error) {
	contraction := v.contraction(ctx)
	v.alwaysEnds = contraction < 1
	if !v.alwaysEnds {
		if err := v.startFinite(ctx); err != nil {
			return false, err
		}
		v.noise = v.equations.noise(v.values)
	}
	// highest has the best exact values so far. Rounding must not keep policies of equal worth trading places for ever.
	highest := filled(v.states, math.Inf(-1))
	settled, circling := false, false
	for round := 0; ; round++ {
		v.reachesOut = v.reachesOut || settled || v.unimodal
		complete := v.longest != Never || v.unimodal
		step := v.improve(ctx, false)
		if !complete && settled && (!step.changed || circling) {
			changed := step.changed
			step, complete = v.improve(ctx, true), true
			step.changed = step.changed || changed
		}
		switch {
		case ctx.Err() != nil:
			return false, context.Cause(ctx)
		case !step.changed && settled:
			return true, nil
		case complete && contraction < 1 && v.startValue(v.values)+step.rise*contraction/(1-contraction) < floor:
			return false, nil
		}
		// A policy that is about to change again need not be known exactly.
		// Only the second bound on its error is sure to end the iteration, but the first nearly always does.
		enough := precision{amount: 0.1 * step.moved}
		if round > 40 || v.discount == 1 {
			enough.amount *= 1 - contraction
		}
		if !step.changed || round > 200 {
			enough = exact
		}
		if err := v.evaluate(ctx, v.values, v.policy(), enough); err != nil {
			return false, err
		}
		if v.hasty && round > 0 && v.startValue(v.values) > floor {
			return true, nil
		}
		v.noise, settled = v.equations.noise(v.values), enough == exact
		if !settled {
			highest = filled(v.states, math.Inf(-1)) // A rough round may lose ground.
		}
		circling = settled && !v.surpasses(highest)
		if circling && complete {
			return true, nil
		}
	}
}

// surpasses reports whether some value is the highest yet, and records it.
func (v *intervals) surpasses(highest []float64) (some bool) {
	for state, x := range v.values {
		some = some || x > highest[state]+v.noise[state]
		highest[state] = max(highest[state], x)
	}
	return some
}

// verify checks the values against Bellman's equation afresh, and returns how far the start value may be out.
func (v *intervals) verify(ctx context.Context) (doubt float64, err error) {
	_, best, _ := v.greedy(ctx, false)
	missed := make([]float64, v.states)
	for state, decides := range v.decides {
		if decides {
			missed[state] = max(0, best[state]-v.rewards.startFee-v.values[state]-v.noise[state])
		}
	}
	if err := v.checkRareGains(v.values, v.noise); err != nil {
		return 0, err
	}
	return v.check(ctx, v.values, missed)
}

// optimum solves for the best policy over all the intervals that the problem allows.
func (p *problem) optimum(ctx context.Context, unimodal bool) (*intervals, error) {
	if err := p.findHeld(ctx); err != nil {
		return nil, err
	}
	v := p.intervals(1, p.longest)
	v.unimodal = unimodal
	_, err := v.solve(ctx, math.Inf(-1))
	return v, err
}

// freeLooks returns, by state and action, the optimal values if every tick were seen for nothing.
func (p *problem) freeLooks(ctx context.Context) ([]float64, error) {
	free, err := p.withFreeLooks().optimum(ctx, false)
	if err != nil {
		return nil, err
	}
	return free.oneTick(free.values), nil
}
