package dp

import (
	"context"
	"math"
	"slices"
)

// A time limit beyond farLimit is first tried as none. That is checked against horizons from firstTrial to half of farLimit.
const firstTrial, farLimit = 1 << 8, 1 << 14

func (p *problem) limitIsFar() bool { return p.horizon > min(farLimit, p.mostStages()) }

func (p problem) limited(horizon Ticks) *problem {
	p.horizon = horizon
	return &p
}

// answerFar returns the answer for no time limit if it is also the answer for this one, and otherwise nil.
// Its policies must be done before the limit, and the bound must cover any that gains by being cut short.
func (p *problem) answerFar(ctx context.Context, settings Settings) *answer {
	endless := p.limited(Never)
	a, err := endless.answerEndless(ctx, Settings{Budget: settings.Budget, SkipClocks: settings.SkipClocks})
	if err != nil || !endless.doneInTime(ctx, a.schedule.first()) {
		return nil
	}
	// A clock that pays for ever has a value only with the limit.
	if !settings.SkipClocks && a.everyTick == nil && p.horizon <= p.mostStages() {
		return nil
	}
	for _, clock := range []*Clock{a.everyTick, a.bestClock} {
		if clock != nil && !endless.doneInTime(ctx, clock.Schedule.first()) {
			return nil
		}
	}
	switch {
	case p.goingOnIsFree():
	case p.free:
		ceiling := p.withFreeLooks().answerFar(ctx, Settings{SkipClocks: true})
		if ceiling == nil {
			return nil
		}
		a.bound = ceiling.bound
	case !p.settlesAt(ctx, a.values):
		return nil
	}
	return a
}

// goingOnIsFree reports whether any policy could go on past the limit and lose nothing, by never looking again.
func (p *problem) goingOnIsFree() bool {
	loses := func(rewards []float64) bool { return slices.Min(rewards) < 0 }
	return p.longest == Never && !slices.ContainsFunc(p.rewards.tick, loses)
}

// doneInTime reports whether a policy has nothing left to earn or pay by the time limit.
// Half of the ticks are allowed for its decisions, and half for holding an action after the last.
func (p *problem) doneInTime(ctx context.Context, policy Policy) bool {
	ticks := min(p.timeLimit/2, int(maxProducts/8/p.productCost()))
	e, longest := p.evaluator(), 1
	e.use(policy)
	for _, choice := range policy {
		longest = max(longest, choice.spelt())
	}
	for _, last := range e.holding.longer {
		sizes := magnitudes(p.rewards.tick[last.action])
		for state, x := range p.rewards.held[last.action] {
			if math.IsInf(x, -1) {
				sizes[state] = 0 // A policy with a finite value never holds the action here.
			}
		}
		hold := func(dst, x []float64) { p.actions[last.action].multiply(dst, p.discount, x) }
		if !p.fades(ctx, sizes, hold, ticks) {
			return false
		}
	}
	return p.fades(ctx, e.equations.sizes, e.advance, ticks/longest-1)
}

// fades reports whether some amounts, which it overwrites, come to nothing within so many steps.
func (p *problem) fades(ctx context.Context, amounts []float64, step func(dst, x []float64), steps int) bool {
	next := make([]float64, p.states)
	for ; steps > 0 && ctx.Err() == nil; steps-- {
		step(next, amounts)
		if slices.Max(next) <= p.floor() {
			return true
		}
		amounts, next = next, amounts
	}
	return false
}

// settlesAt reports whether the best values of a much shorter horizon come to the given ones, and stay for half of its ticks.
// They must be so close that a steady drift would change no digit by the time limit, or else differ only by rounding.
func (p *problem) settlesAt(ctx context.Context, endless []float64) bool {
	for trial := Ticks(firstTrial); trial <= min(farLimit/2, p.mostStages()); trial *= 2 {
		t, err := p.limited(trial).induct(ctx)
		if err != nil {
			return false
		}
		share := float64(trial) * max(accuracy/float64(p.timeLimit), rounding)
		near := func(x, wanted float64) bool { return math.Abs(x-wanted) <= share*max(math.Abs(wanted), p.smallest) }
		strays := func(values []float64) bool { return !slices.EqualFunc(values, endless, near) }
		if !slices.ContainsFunc(t.values[trial/2:], strays) {
			return true
		}
	}
	return false
}
