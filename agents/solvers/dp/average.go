package dp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

const (
	// A difference counts if it is above a share of the magnitudes that went into it. The share starts at finest,
	// and grows if rounding makes policies trade places.
	finest, coarsest = 1e-12, 1e-8
	// biasRounds bounds the search for a better bias, which cannot change the average.
	biasRounds = 20
	// With no cap, intervals up to firstReach are always tried, and ever longer ones until lengtheningWork is spent.
	firstReach, lengtheningWork = 32, 4e9
)

// averages is Howard's policy iteration for the average, over pairs of a control and an interval.
// The model may be periodic, and may have several closed classes.
type averages struct {
	*appraisal
	shortest  Ticks
	decisions []decision
	share     float64
	// lengthens is set for the solver that finds out which intervals are affordable.
	lengthens bool
	// noise is the least difference that counts.
	noise terms
	// missed is the most that the latest sweep could have added to each bias, and unexplored what intervals beyond it might add to a gain.
	missed     []float64
	unexplored float64
}

// averages returns a solver for the intervals from shortest to longest. It begins with the nearest to some decisions.
func (l *longRun) averages(shortest, longest Ticks, start []decision) *averages {
	within := &longRun{l.capped(longest), l.held, l.tooWide, l.effort}
	v := &averages{appraisal: &appraisal{longRun: within}, shortest: shortest, decisions: slices.Clone(start), share: finest}
	for state, d := range v.decisions {
		v.decisions[state].ticks = min(max(d.ticks, shortest), longest)
	}
	return v
}

func (v *averages) startGain() float64 { return v.startValue(v.terms[gain]) }

func (v *averages) evaluate(ctx context.Context) error {
	a, err := v.appraise(ctx, v.policyOf(v.decisions), v.terms)
	if err != nil {
		return err
	}
	v.appraisal = a
	v.findNoise()
	return nil
}

func (v *averages) findNoise() {
	v.noise = v.problem.terms(len(v.terms))
	for term, noise := range v.noise {
		sizes := magnitudes(v.terms[term])
		v.evaluator.advance(noise, sizes)
		floats.Add(noise, sizes)
		floats.AddConst(v.smallest, noise)
		if term == bias {
			floats.Add(noise, v.evaluator.equations.sizes)
		}
		floats.Scale(v.share, noise)
		if term == third {
			floats.Add(noise, v.noise[bias])
			floats.Scale(1000, noise)
		}
	}
}

// reach is the longest interval that a sweep tries unless it is thorough. With no cap, it follows those in use.
func (v *averages) reach() Ticks {
	if v.longest != Never {
		return v.longest
	}
	inUse := v.longestInUse()
	return min(max(v.shortest-1+firstReach, inUse+inUse/2), v.limit())
}

func (v *averages) longestInUse() (longest Ticks) {
	for _, d := range v.decisions {
		if d.ticks != Never {
			longest = max(longest, d.ticks)
		}
	}
	return longest
}

// improve makes the decisions greedy for the terms that are known, and reports whether any changed.
// If thorough, it goes on beyond reach until it finds a better decision, or shows that there is none.
func (v *averages) improve(ctx context.Context, reach Ticks, thorough bool) (changed bool) {
	best := v.own(ctx, v.terms)
	v.missed = make([]float64, v.states)
	s := itinerary{shortest: v.shortest, reach: reach}
	proof := &tailProof{averages: v, earlier: make([][]float64, len(v.actions)), since: make([]Ticks, len(v.actions))}
	proof.beaten = func() bool { return changed }
	if thorough {
		s.further = proof.further
	}
	v.sweepTerms(ctx, v.terms, s, func(d decision, q terms) {
		for state, decides := range v.decides {
			if !decides || !v.beats(q, best, state) {
				continue
			}
			for term := range q {
				best[term][state] = q[term][state]
			}
			v.decisions[state] = decision{int32(v.model.StandIn(state, int(d.control))), d.ticks}
			changed = true
		}
	})
	v.unexplored = proof.unexplored
	return changed
}

// beats compares two decisions in a state, term by term.
func (v *averages) beats(q, best terms, state int) bool {
	for term := range q {
		lead, noise := q[term][state]-best[term][state], v.noise[term][state]
		if math.Abs(lead) > noise && math.Abs(lead) > v.share*math.Abs(q[term][state]) {
			return lead > 0
		}
		if term == bias {
			v.missed[state] = max(v.missed[state], lead)
		}
	}
	return false
}

// solve finds the best gain in every state. It stops early once the gain from the start is above enough.
func (v *averages) solve(ctx context.Context, enough float64) error {
	seen := map[uint64]bool{}
	for {
		before := v.work
		if err := cmp.Or(v.evaluate(ctx), context.Cause(ctx)); err != nil {
			return err
		}
		if v.startGain() > enough {
			return nil
		}
		key := fingerprint(v.decisions)
		if seen[key] {
			if v.share >= coarsest {
				return impreciseAverage()
			}
			clear(seen)
			v.share *= 10
			v.findNoise()
		}
		seen[key] = true
		// Longer intervals would make the next policy about twice as dear as this one.
		if v.lengthens && v.work+2*(v.work-before) > lengtheningWork {
			v.affordable = min(v.affordable, max(firstReach, v.longestInUse()))
		}
		thorough := v.longest == Never && v.gainsNeverRise()
		if !v.improve(ctx, v.reach(), thorough) {
			if v.longest == Never && !thorough {
				v.unexplored = math.Inf(1)
			}
			return context.Cause(ctx)
		}
	}
}

// gainsNeverRise reports whether no tick leads to a higher gain. That is so at the optimum, if an interval may be 1.
func (v *averages) gainsNeverRise() bool {
	if v.shortest == 1 {
		return true
	}
	for _, m := range v.actions {
		for state, x := range v.terms[gain] {
			if v.decides[state] && m.expect(state, v.terms[gain]) > x+v.noise[gain][state] {
				return false
			}
		}
	}
	return true
}

// fingerprint is the FNV hash of some decisions.
func fingerprint(decisions []decision) uint64 {
	const prime = 1099511628211
	hash := uint64(14695981039346656037)
	for _, d := range decisions {
		hash = (hash ^ uint64(d.control)) * prime
		hash = (hash ^ uint64(d.ticks)) * prime
	}
	return hash
}

// bestBias returns a policy of the same gain with the best bias that it finds, by Veinott's method.
func (v *averages) bestBias(ctx context.Context) *appraisal {
	best, reach := v.appraisal, v.reach()
	trial := *v
	trial.decisions = slices.Clone(v.decisions)
	for range biasRounds {
		if trial.findThird(ctx) != nil {
			break
		}
		trial.findNoise()
		if !trial.improve(ctx, reach, false) || trial.evaluate(ctx) != nil {
			break
		}
		if trial.surpasses(best.terms) {
			best = trial.appraisal
		}
	}
	return best
}

// surpasses reports whether the gain is no lower than another anywhere, and the bias no lower and somewhere higher.
func (v *averages) surpasses(other terms) (higher bool) {
	for state := range v.states {
		lead, noise := v.terms[bias][state]-other[bias][state], 1000*v.noise[bias][state]
		if lead < -noise || v.terms[gain][state] < other[gain][state]-v.noise[gain][state] {
			return false
		}
		higher = higher || lead > noise
	}
	return higher
}

// verify returns by how much rounding may have hidden a better gain, and refuses an answer that it may have spoilt.
// A policy can only gain where it can stay for ever. There, it gains no more a tick than Bellman's equation is missed by.
func (v *averages) verify(ctx context.Context) (doubt float64, err error) {
	gains, backed := v.terms[gain], v.own(ctx, v.terms[:third])
	least, richest := v.smallestInUse(), v.richest()
	for _, component := range v.endComponents(ctx) {
		own := gains[component[0]]
		for _, state := range component {
			residual := backed[bias][state] - v.rewards.startFee - v.terms[bias][state]
			out := v.missed[state] + math.Abs(residual) + v.noise[bias][state]/v.share*rounding/10
			// To beat this gain and pay its fees, a policy needs so many ticks a decision.
			if fee := v.rewards.fee(); fee > 0 {
				out *= min(1, max(0, richest-own)/fee)
			}
			// Each of these states can reach every other for sure, however unlikely the way.
			out += math.Abs(gains[state] - own)
			if v.checkDoubt(max(math.Abs(own), least), out) != nil {
				return 0, impreciseAverage()
			}
			if v.reachable()[state] {
				doubt = max(doubt, out)
			}
		}
	}
	if v.overlooksRareGain() {
		return 0, impreciseAverage()
	}
	return doubt, context.Cause(ctx)
}

func (p *problem) richest() float64 {
	richest := math.Inf(-1)
	for _, rewards := range p.rewards.tick {
		richest = max(richest, slices.Max(rewards))
	}
	return richest
}

// overlooksRareGain reports whether some action changes the gain so rarely that it seems a tie, but then for the better.
func (v *averages) overlooksRareGain() bool {
	gains := v.terms[gain]
	for action, m := range v.actions {
		for state, own := range gains {
			rise, chance := 0.0, 0.0
			add := func(p, next float64) {
				if math.Abs(next-own) > v.noise[gain][state] {
					rise += p * (next - own)
					chance += p
				}
			}
			add(v.endings.tick[action][state], 0)
			for k, next := range m.successors(state) {
				add(m.chance[int(m.first[state])+k], gains[next])
			}
			if rise > chance*accuracy*max(math.Abs(own), v.smallest) {
				return true
			}
		}
	}
	return false
}

// greedyDecisions take the best reward of one tick, and look.
func (p *problem) greedyDecisions() []decision {
	best := p.chooser()
	for action, rewards := range p.rewards.tick {
		best.consider(decision{int32(action), 1}, rewards)
	}
	return best.decisions
}

// optimum solves for the best gain. A poor policy on the way may settle too slowly to be evaluated;
// it then starts again from the best policy for a slight discount.
func (l *longRun) optimum(ctx context.Context) (*averages, error) {
	first := l.greedyDecisions()
	// Where most states never look again, word of a better gain spreads among them only a few at a time.
	if l.longest == Never && l.states > manyStates {
		short := l.averages(1, firstReach, first)
		if short.solve(ctx, math.Inf(1)) == nil {
			first = short.decisions
		}
	}
	v := l.averages(1, l.longest, first)
	v.lengthens = l.longest == Never
	err := v.solve(ctx, math.Inf(1))
	if err == nil || ctx.Err() != nil {
		return v, err
	}
	discounted := *l.problem
	discounted.discount, discounted.rewards.held = 1-1e-5, nil
	start, err := discounted.optimum(ctx, false)
	if err != nil {
		return nil, err
	}
	v = l.averages(1, l.longest, start.decisions)
	v.lengthens = l.longest == Never
	return v, v.solve(ctx, math.Inf(1))
}

// asAverage restates a refusal that speaks of a return.
func asAverage(ctx context.Context, err error) error {
	if err != nil && ctx.Err() == nil {
		return impreciseAverage()
	}
	return context.Cause(ctx)
}

func (p *problem) answerAverage(ctx context.Context, settings Settings) (a *answer, err error) {
	defer func() { err = asAverage(ctx, err) }()
	if p.rewards.fee() == 0 {
		p = p.withFreeLooks()
	}
	l, err := p.longRun(ctx)
	if err != nil {
		return nil, err
	}
	v, err := l.optimum(ctx)
	if err != nil {
		return nil, err
	}
	doubt, err := v.verify(ctx)
	if err != nil {
		return nil, err
	}
	best := v.bestBias(ctx)
	if err := cmp.Or(best.checkSettling(ctx), best.checkCancelling()); err != nil {
		return nil, err
	}
	a = &answer{schedule: Schedule{best.chain.policy}, values: best.gains(), doubt: doubt}
	a.bound = p.startValue(a.values)
	if v.unexplored > 0 {
		a.bound = min(a.bound+v.unexplored, max(p.richest(), 0))
	}
	if !settings.SkipClocks {
		l.clocks(ctx, v, a)
	}
	return a, p.checkClock(a)
}

// gains returns each state's gain, with 0 for those that are only rounding.
func (a *appraisal) gains() []float64 {
	gains := slices.Clone(a.terms[gain])
	for state, x := range gains {
		if !a.level && math.Abs(x) <= finest*a.smallest {
			gains[state] = 0
		}
	}
	return gains
}

// averageValues returns the gains of a given policy.
func (p *problem) averageValues(ctx context.Context, policy Policy) (values []float64, err error) {
	defer func() { err = asAverage(ctx, err) }()
	if !slices.ContainsFunc(policy, func(c Choice) bool { return c.Ticks == Never }) {
		p = p.capped(p.limit())
	}
	l, err := p.longRun(ctx)
	if err != nil {
		return nil, err
	}
	a, err := l.appraiseGain(ctx, policy, nil)
	if err != nil {
		return nil, err
	}
	return a.gains(), cmp.Or(a.checkSettling(ctx), a.checkCancelling())
}
