package dp

import (
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// What a [Usage] is counted over.
const (
	// PerEpisode is plain counts, to the end of the episode or of the horizon.
	PerEpisode = "episode"
	// PerUnlimited is plain counts with no time limit. It stands in where the limit is too far off to count up to.
	PerUnlimited = "unlimited"
	// PerDiscounted weighs each tick by its discount.
	PerDiscounted = "discounted"
	// PerTick is the rate in the long run. An episode that has ended uses nothing.
	PerTick = "tick"
)

// Usage is what a policy is expected to use from the start. An infinite amount is null in JSON.
type Usage struct {
	Per   string `json:"per"`
	Ticks Worth  `json:"ticks"`
	// Looks counts those that are paid for, as an evaluation does. Fees leaves out any bonus.
	Looks   Worth `json:"looks"`
	Fees    Worth `json:"fees"`
	Actions []Use `json:"actions"`
	// LongRun goes with discounted counts, unless every episode ends or it would take long to find.
	LongRun *Usage `json:"long_run,omitempty"`
}

// Use is the ticks on which an action runs, whether it was chosen, held or idle.
type Use struct {
	Action any   `json:"action"`
	Uses   Worth `json:"uses"`
}

const (
	// rateWork bounds the operations for the long run beside discounted counts, and countWork those for a very far horizon.
	rateWork, countWork = 3e8, 3e8
	// gone is the chance of still running below which nothing more is counted.
	gone = 1e-18
)

var errTooMuchWork = errors.New("the counts would take too long")

// usage returns nil if floating point cannot give the counts.
func (p *problem) usage(ctx context.Context, objective string, schedule Schedule, paysAtStart bool) *Usage {
	var used *counts
	var err error
	per, policy := PerEpisode, schedule.first()
	switch objective {
	case Horizon:
		used, err = p.horizonCounts(ctx, schedule, 1)
		if errors.Is(err, errTooMuchWork) {
			per = PerUnlimited
			used, err = p.totalCounts(ctx, policy, p.model.Starts)
		}
	case Total:
		used, err = p.totalCounts(ctx, policy, p.model.Starts)
	case Discounted:
		per = PerDiscounted
		used, err = p.discountedCounts(ctx, policy, p.model.Starts)
	case Average:
		per = PerTick
		used, err = p.rateCounts(ctx, policy, p.model.Starts, nil)
	}
	if err != nil {
		return nil
	}
	u := p.report(per, used, paysAtStart)
	if objective == Discounted {
		if rates := p.quickRates(ctx, policy); rates != nil && floats.Sum(rates.actions) > 0 {
			u.LongRun = p.report(PerTick, rates, paysAtStart)
		}
	}
	return u
}

func (c *counts) paid(atStart bool) float64 {
	if atStart {
		return c.decisions
	}
	return c.looks
}

func (p *problem) report(per string, used *counts, paysAtStart bool) *Usage {
	u := &Usage{Per: per, Ticks: Worth(floats.Sum(used.actions)), Looks: Worth(used.paid(paysAtStart))}
	if fee := p.rewards.fee(); fee != 0 {
		u.Fees = u.Looks * Worth(fee)
	}
	for action, label := range Labels(p.model.Actions) {
		u.Actions = append(u.Actions, Use{label, Worth(used.actions[action])})
	}
	// Visits are found to a share of their total, so a far smaller count would have no right digit.
	least := 1e-12 * min(u.Ticks, 1)
	for i, use := range u.Actions {
		if use.Uses < least {
			u.Actions[i].Uses = 0
		}
	}
	return u
}

// addHeld adds the ticks of holding each action for ever, as some function counts them.
func (p *problem) addHeld(used *counts, held [][]float64, count func(Policy, []float64) (*counts, error)) error {
	for action, start := range held {
		if start == nil {
			continue
		}
		holding, err := count(p.holdingPolicy(action), start)
		if err != nil {
			return err
		}
		used.actions[action] += holding.actions[action]
	}
	return nil
}

func (p *problem) discountedCounts(ctx context.Context, policy Policy, start []float64) (*counts, error) {
	c := p.chain(policy)
	visits, err := c.visits(ctx, start, p.discount, func(int) bool { return false })
	if err != nil {
		return nil, err
	}
	used, held := c.push(make([]float64, p.states), visits, p.discount)
	return used, p.addHeld(used, held, func(policy Policy, start []float64) (*counts, error) {
		return p.discountedCounts(ctx, policy, start)
	})
}

// totalCounts is infinite for whatever is used in a closed class that can be reached.
func (p *problem) totalCounts(ctx context.Context, policy Policy, start []float64) (*counts, error) {
	c := p.chain(policy)
	if err := c.classify(ctx, start); err != nil {
		return nil, err
	}
	visits, _, err := c.passing(ctx, start)
	if err != nil {
		return nil, err
	}
	for state := range visits {
		if c.recurs(state) {
			visits[state] = math.Inf(1)
		}
	}
	used, held := c.push(make([]float64, p.states), visits, 1)
	return used, p.addHeld(used, held, func(policy Policy, start []float64) (*counts, error) {
		return p.totalCounts(ctx, policy, start)
	})
}

// rateCounts finds the counts a tick in the long run. spend, unless nil, is told of its work.
func (p *problem) rateCounts(ctx context.Context, policy Policy, start []float64, spend func(work float64)) (*counts, error) {
	c, seen := p.chain(policy), make([]float64, p.states)
	if spend != nil {
		c.spend = spend
		spend(float64(len(c.legs)) * p.productCost() / float64(len(p.actions)))
	}
	if err := c.classify(ctx, start); err != nil {
		return nil, err
	}
	holds := slices.ContainsFunc(c.legs, func(l leg) bool { return l.then == thenHold })
	if c.classes == 0 && !holds {
		return p.counts(), nil
	}
	rates, _, err := c.rates(ctx)
	if err != nil {
		return nil, err
	}
	var held [][]float64
	chances := []float64{floats.Sum(start)}
	if c.classes != 1 || c.leaks {
		var visits []float64
		if visits, chances, err = c.passing(ctx, start); err != nil {
			return nil, err
		}
		_, held = c.push(seen, visits, 1)
	}
	for state, class := range c.class {
		if class >= 0 {
			rates[state] *= chances[class]
		}
	}
	used, _ := c.push(seen, rates, 1)
	return used, p.addHeld(used, held, func(policy Policy, start []float64) (*counts, error) {
		return p.rateCounts(ctx, policy, start, spend)
	})
}

// quickRates is rateCounts, or nil if that takes more than rateWork.
func (p *problem) quickRates(ctx context.Context, policy Policy) *counts {
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	spent := 0.0
	rates, err := p.rateCounts(ctx, policy, p.model.Starts, func(work float64) {
		spent += work
		if spent > rateWork {
			stop()
		}
	})
	if err != nil || ctx.Err() != nil {
		return nil
	}
	return rates
}

// horizonCounts plays a schedule forwards, tick by tick.
func (p *problem) horizonCounts(ctx context.Context, schedule Schedule, discount float64) (*counts, error) {
	r, used, seen := p.routes(), p.counts(), slices.Clone(p.model.Starts)
	// A horizon that was planned tick by tick can be counted so.
	planned := p.horizon != Never && len(schedule) == int(p.horizon)
	for left := p.timeLimit; left > 0; left-- {
		policy := schedule[min(left, len(schedule))-1]
		for state, weight := range seen {
			if weight != 0 && policy[state].Ticks != 0 {
				r.join(r.firstLeg(policy[state]), int32(state), weight)
				used.decisions += weight
			}
		}
		clear(seen)
		// A leg hands on to a lower one, which has already had this tick.
		running := 0.0
		for number, l := range r.legs {
			if r.isAwaited(number) {
				weight := r.take(int32(number), discount, seen, nil)
				used.record(l, weight)
				running += weight
			}
		}
		r.reserve()
		r.work += 500 + len(r.legs) + p.states
		switch {
		case ctx.Err() != nil:
			return nil, context.Cause(ctx)
		case running < gone:
			return used, nil
		case !planned && r.work > countWork:
			return nil, errTooMuchWork
		}
	}
	return used, nil
}
