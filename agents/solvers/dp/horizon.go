package dp

import (
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/gym"
)

const (
	// maxStageCells bounds the horizon times the states, with an allowance for each action.
	maxStageCells = 1 << 26
	// maxProducts bounds the operations of backward induction.
	maxProducts = 2e10
)

// mostStages is the longest horizon that can be planned tick by tick.
func (p *problem) mostStages() Ticks {
	return Ticks(maxStageCells / (p.states*(8+len(p.actions)) + 32))
}

func (p *problem) horizonTooLong() error {
	return gym.Errorf(TooLarge, "%d ticks of this model of %d states are more than the solver can plan one by one; "+
		"lower max_ticks or max_interval, or set objective=discounted or total, which have no time limit", p.timeLimit, p.states).In("max_ticks")
}

// productCost estimates the operations of one backup of every action.
func (p *problem) productCost() (cost float64) {
	for _, m := range p.actions {
		cost += float64(len(m.next) + 8*p.states + 20)
	}
	return cost
}

// needStages reserves so many timetables, each with a value for every action.
func (p *problem) needStages(copies int) bool {
	return p.need("stages", copies*int(p.horizon)*(p.states*(40+8*len(p.actions))+100))
}

// timetable is a policy for a finite horizon.
type timetable struct {
	schedule Schedule
	// values is by the ticks left, from 0.
	values [][]float64
}

func (p *problem) newTimetable() *timetable {
	return &timetable{values: [][]float64{make([]float64, p.states)}}
}

func (t *timetable) add(policy Policy, values []float64) {
	t.schedule, t.values = append(t.schedule, policy), append(t.values, values)
}

func (t *timetable) first() []float64 { return t.values[len(t.values)-1] }

// tail is the value of holding an action for the rest of a decision, which then has so many ticks in all.
type tail struct {
	values []float64
	ticks  Ticks
}

// chooser keeps the best of the decisions that it is shown.
type chooser struct {
	*problem
	decisions []decision
	values    []float64
}

func (p *problem) chooser() *chooser {
	return &chooser{p, make([]decision, p.states), filled(p.states, math.Inf(-1))}
}

func (c *chooser) consider(d decision, q []float64) {
	for state, x := range q {
		if x > c.values[state] && x-c.values[state] > c.tolerance(x) {
			c.values[state], c.decisions[state] = x, d
		}
	}
}

func (c *chooser) result() (Policy, []float64) {
	for state, decides := range c.decides {
		c.values[state] -= c.rewards.startFee
		if !decides {
			c.values[state] = 0
		}
	}
	return c.policyOf(c.decisions), c.values
}

// induct finds the best control and interval for each number of ticks left, from the last tick back.
// A decision that the time limit cuts short takes no look, as in the environment.
func (p *problem) induct(ctx context.Context) (*timetable, error) {
	if p.horizon > p.mostStages() {
		return nil, p.horizonTooLong()
	}
	if !p.needStages(2) {
		return nil, context.Cause(ctx)
	}
	t, q, work := p.newTimetable(), make([]float64, p.states), 0.0
	// By follower: the tails that may still be best, the longest first.
	tails := make([][]tail, len(p.actions))
	for follower := range tails {
		if p.follower(follower) == follower {
			tails[follower] = []tail{{make([]float64, p.states), Never}}
		}
	}
	for left := Ticks(1); left <= p.horizon; left++ {
		best := p.chooser()
		for follower := range tails {
			if p.follower(follower) != follower {
				continue
			}
			fresh := tail{slices.Clone(t.first()), 0}
			kept := tails[follower][:0]
			for _, old := range append(tails[follower], fresh) {
				fee := 0.0
				switch {
				case old.ticks == Never && left >= p.longest, old.ticks != Never && old.ticks >= p.longest:
					continue
				case old.ticks == 0:
					fee, old.ticks = p.rewards.lookFee, 1
				case old.ticks != Never:
					old.ticks++
				}
				for _, control := range append(p.leaders(follower), follower) {
					p.backup(q, p.rewards, control, fee, old.values)
					best.consider(decision{int32(control), old.ticks}, q)
				}
				old.values, q = q, old.values
				kept = p.keep(kept, old)
				work += p.productCost() * float64(1+len(p.leaders(follower))) / float64(len(p.actions))
			}
			tails[follower] = kept
		}
		t.add(best.result())
		if work > maxProducts {
			return nil, p.horizonTooLong()
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
	}
	return t, nil
}

// keep appends a tail, and drops any that is nowhere better than its neighbour or than never looking: it never will be.
func (p *problem) keep(tails []tail, shorter tail) []tail {
	dominates := func(a, b tail) bool {
		for state, x := range b.values {
			if x > a.values[state] && p.decides[state] {
				return false
			}
		}
		return true
	}
	// Under a cap a longer tail runs out first, so it cannot stand in for a shorter.
	if p.longest == Never && len(tails) > 0 && dominates(tails[0], shorter) {
		return tails
	}
	for len(tails) > 0 && tails[len(tails)-1].ticks != Never && dominates(shorter, tails[len(tails)-1]) {
		tails = tails[:len(tails)-1]
	}
	return append(tails, shorter)
}

// horizonClock plays a fixed period to the horizon.
func (p *problem) horizonClock(ctx context.Context, period Ticks) *Clock {
	schedule, values := make(Schedule, p.horizon), make([]float64, p.states)
	for left := Ticks(0); left < p.horizon; {
		ticks, pay := period, p.rewards
		if left == 0 && p.horizon%period > 0 {
			ticks, pay.lookFee = p.horizon%period, 0
		}
		best := p.chooser()
		fixed := intervals{evaluator: &evaluator{problem: p.capped(ticks)}, shortest: ticks}
		fixed.sweep(ctx, pay, values, false, func(d decision, q []float64) bool {
			best.consider(decision{d.control, period}, q)
			return true
		})
		var policy Policy
		policy, values = best.result()
		for range ticks {
			schedule[left] = policy
			left++
		}
	}
	return &Clock{Period: period, StartValue: p.startValue(values), Schedule: schedule}
}

// horizonClocks returns the clocks of period 1 and of the best period.
// If there are too many to try, the long ones are spaced ever wider.
func (p *problem) horizonClocks(ctx context.Context) (everyTick, best *Clock) {
	everyTick = p.horizonClock(ctx, 1)
	best = everyTick
	if p.longest == Never {
		best = p.better(best, p.horizonClock(ctx, Never))
	} else if p.longest > p.horizon {
		best = p.better(best, p.horizonClock(ctx, p.horizon+1))
	}
	affordable := Ticks(min(max(maxProducts/8/(float64(p.horizon)*p.productCost()), 32), float64(p.horizon)))
	last := min(p.longest, p.horizon)
	for period := Ticks(2); period <= last && ctx.Err() == nil; period++ {
		best = p.better(best, p.horizonClock(ctx, period))
		if period >= affordable {
			period += period / 16
		}
	}
	if affordable < last {
		best = best.ofSample()
	}
	return everyTick, best
}
