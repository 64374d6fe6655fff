package dp

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
)

const (
	// rounding is the share of a magnitude that one tick's arithmetic may lose.
	rounding = 1e-14
	// accuracy is the share of a value by which it may be wrong. Six digits are printed.
	accuracy = 1e-6
)

// grain is rounding, over the ticks of a decision.
func grain(ticks int) float64 { return rounding * math.Sqrt(1+float64(ticks)/16) }

// floor is what counts as nothing. Without it, values that fade with distance would be chased until they underflow.
func (p *problem) floor() float64 { return 1e-20 * p.smallest }

// tolerance is the least difference that counts in a value that is summed from terms of its own sign.
func (p *problem) tolerance(value float64) float64 { return rounding*math.Abs(value) + p.floor() }

func imprecise() error {
	return gym.Errorf(Unsolvable, "floating point cannot give these values to six digits: the episode lasts too long, "+
		"through a discount very near 1 or a very rare ending; lower the discount, or set max_ticks").In("discount")
}

// checkDuration refuses a policy that makes so many decisions that their rounding adds up to more than accuracy.
func (e *evaluator) checkDuration(ctx context.Context) error {
	if slices.Max(e.equations.grain) <= accuracy*(1-e.discount) {
		return nil
	}
	// A decision that neither earns nor leads to earnings has the exact value 0, however long it goes on.
	amounts := slices.Clone(e.equations.grain)
	floats.Mul(amounts, e.earning(ctx))
	shares := e.equations
	shares.floor = rounding * rounding
	lost, err := shares.spreadOut(ctx, amounts)
	if err == nil && !(slices.Max(lost) <= accuracy) {
		return imprecise()
	}
	return err
}

// check returns how far the start value of the policy in use may be out, given what its values miss Bellman's
// equation by besides rounding. It refuses values that cannot be trusted, and zeroes those that are only rounding.
func (e *evaluator) check(ctx context.Context, values, missed []float64) (doubt float64, err error) {
	if err := e.checkDuration(ctx); err != nil {
		return 0, err
	}
	amounts := make([]float64, e.states)
	e.equations.residual(amounts, values)
	earning := e.earning(ctx)
	for state, noise := range e.equations.noise(values) {
		amounts[state] = earning[state]*(math.Abs(amounts[state])+noise) + missed[state]
	}
	doubts, err := e.equations.spreadOut(ctx, amounts)
	if err != nil {
		return 0, err
	}
	doubt = e.startValue(doubts)
	if err := e.checkDoubt(e.startValue(values), doubt); err != nil {
		return 0, err
	}
	for state, x := range values {
		if math.Abs(x) <= doubts[state] {
			values[state] = 0
		}
	}
	return doubt, nil
}

func (p *problem) checkDoubt(value, doubt float64) error {
	if doubt <= 4*accuracy*max(math.Abs(value), p.smallest) {
		return nil
	}
	return gym.Errorf(Unsolvable, "floating point cannot give the start value to six digits: "+
		"rewards and fees far larger than it cancel, and leave it uncertain by %.1g", doubt)
}

// checkTimetable refuses a start value that is what is left of far larger rewards and fees.
func (p *problem) checkTimetable(ctx context.Context, t *timetable) error {
	value := p.startValue(t.first())
	if p.checkDoubt(value, rounding*p.largest*float64(p.horizon)) == nil {
		return nil
	}
	sized := *p
	sized.rewards = p.rewards.sizes()
	sizes, err := sized.play(ctx, func(left Ticks) Policy { return t.schedule[left-1] })
	if err != nil {
		return err
	}
	return p.checkDoubt(value, rounding*p.startValue(sizes.first()))
}

// checkClock refuses an optimum that a clock beats by more than is accepted of any value.
func (p *problem) checkClock(a *answer) error {
	if a.bestClock != nil && a.bestClock.StartValue > a.bound+a.doubt+accuracy*max(math.Abs(a.bound), p.smallest) {
		return imprecise()
	}
	return nil
}

// checkRareGains refuses values that a policy might beat by waiting for an outcome so rare that no one tick shows its gain.
func (p *problem) checkRareGains(values, noise []float64) error {
	const rare = rounding / accuracy
	if 1-p.discount >= rare {
		return nil
	}
	q := p.oneTick(values)
	waits := p.closed(rare, func(state, action int) bool {
		loss := values[state] - (q[state*len(p.actions)+action] - p.rewards.startFee)
		return p.endings.tick[action][state] < rare && loss <= 4*noise[state]
	})
	for i, waiting := range waits {
		if !waiting {
			continue
		}
		state := i / len(p.actions)
		for _, o := range p.model.Row(state, i%len(p.actions)) {
			worth := o.Reward
			if !o.Ends {
				worth += values[o.Next]
			}
			if o.Probability < rare && worth > values[state]+accuracy*math.Abs(values[state])+p.floor() {
				return imprecise()
			}
		}
		// A discount is a rare ending too, of value 0.
		if p.discount < 1 && values[state] < 0 {
			return imprecise()
		}
	}
	return nil
}
