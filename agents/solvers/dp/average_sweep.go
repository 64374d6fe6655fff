package dp

import (
	"context"
	"math"
	"slices"
)

// itinerary says which decisions a sweep visits, besides never looking again where that is allowed.
type itinerary struct {
	shortest, reach Ticks
	// wants, unless nil, picks among them.
	wants func(decision) bool
	// further, unless nil, is given a follower's terms for the longest interval so far, and says how far to go on.
	further func(follower int, ticks Ticks, tail terms) Ticks
}

// sweepTerms visits the terms of decisions, given those at a look. They leave out the start fee.
func (l *longRun) sweepTerms(ctx context.Context, atLook terms, s itinerary, visit func(d decision, q terms)) {
	q, followed := l.terms(len(atLook)), l.terms(len(atLook))
	offer := func(d decision, fee float64, after terms) {
		if s.wants == nil || s.wants(d) {
			l.backupTerms(q, int(d.control), fee, after)
			visit(d, q)
		}
	}
	// Of equal decisions the first is taken, so never looking again comes before intervals that only approach it.
	if l.longest == Never {
		for control := range l.actions {
			offer(decision{int32(control), Never}, 0, l.held[l.follower(control)])
		}
	}
	for follower := range l.actions {
		if l.follower(follower) != follower {
			continue
		}
		tail, fee, end, leaders := atLook.clone(), l.rewards.lookFee, s.reach, l.leaders(follower)
		for ticks := Ticks(1); ticks <= end && ctx.Err() == nil; ticks++ {
			l.backupTerms(followed, follower, fee, tail)
			if ticks >= s.shortest {
				visit(decision{int32(follower), ticks}, followed)
				for _, control := range leaders {
					offer(decision{int32(control), ticks}, fee, tail)
				}
			}
			if ticks == end && s.further != nil {
				end = s.further(follower, ticks, followed)
			}
			tail, followed, fee = followed, tail, 0
		}
	}
}

// tailProof takes a sweep on until no longer interval can raise the gain, or to the solver's limit.
type tailProof struct {
	*averages
	// earlier is each follower's bias at the interval where it was last looked at.
	earlier [][]float64
	since   []Ticks
	// beaten says that a better decision has been found, so that there is nothing to prove.
	beaten func() bool
	// unexplored bounds what longer intervals could add to the gain.
	unexplored float64
}

func (t *tailProof) further(follower int, ticks Ticks, tail terms) Ticks {
	if t.beaten() {
		return ticks
	}
	// Holding the follower longer never raises the gain that is left, so where that has dropped it is out for good.
	latest := slices.Clone(tail[bias])
	for state, x := range tail[gain] {
		if x < t.terms[gain][state]-t.noise[gain][state] {
			latest[state] = math.Inf(-1)
		}
	}
	excess := t.excess(follower, ticks, latest)
	t.earlier[follower], t.since[follower] = latest, ticks
	if excess == 0 {
		return ticks
	}
	if ticks >= t.limit() {
		t.unexplored = max(t.unexplored, excess)
	}
	// A stride that is a multiple of 60 evens out short cycles.
	return min(ticks+60*(1+ticks/120), t.limit())
}

// excess bounds, for each of its ticks, what a longer interval could add to a state's bias. No policy gains more a tick by them.
//
// Write H(k) for the bias of holding the follower for k ticks and then looking. Two bounds follow from H(k+1) = r - g + P·H(k).
// No later H leads the bias of holding it for ever by more than H(k) does in some state that can be reached.
// And in any m ticks to come, H rises no more than it did over the last m in some such state.
func (t *tailProof) excess(follower int, ticks Ticks, latest []float64) (most float64) {
	held, earlier := t.held[follower][bias], t.earlier[follower]
	lead, drift := make([]float64, t.states), make([]float64, t.states)
	for state, x := range latest {
		if math.IsInf(x, -1) {
			continue
		}
		lead[state] = x - held[state]
		if earlier != nil && x-earlier[state] > t.noise[bias][state]+t.share*math.Abs(x) {
			drift[state] = (x - earlier[state]) / float64(ticks-t.since[follower])
		}
	}
	into := t.actions[follower].predecessors()
	ceiling, drift := largestAhead(into, lead), largestAhead(into, drift)
	for state := range ceiling {
		ceiling[state] += held[state]
		if math.IsInf(latest[state], -1) {
			ceiling[state] = latest[state]
		}
	}
	for _, control := range append(t.leaders(follower), follower) {
		m := &t.actions[control]
		for state, decides := range t.decides {
			own := t.terms[gain][state]
			if !decides || m.expect(state, t.terms[gain]) < own-t.noise[gain][state] {
				continue
			}
			above := t.rewards.tick[control][state] - t.rewards.startFee - own + m.expect(state, ceiling) - t.terms[bias][state]
			if above <= 2*t.noise[bias][state] {
				continue
			}
			excess := above / float64(ticks)
			if earlier != nil {
				excess = min(excess, m.expect(state, drift))
			}
			most = max(most, excess)
		}
	}
	return most
}
