package dp

import (
	"cmp"
	"context"
	"math"
	"slices"
)

// visitor is given a decision's value in every state, without its start fee. It says whether to try longer ones.
type visitor func(d decision, q []float64) (more bool)

// sweep visits the decisions within reach, given the values at a look. It works back from the look, so one more tick
// costs one more sparse product. If thorough, it goes on beyond reach until no longer interval can beat the values.
func (v *intervals) sweep(ctx context.Context, pay payoff, values []float64, thorough bool, visit visitor) {
	tail, followed, q := make([]float64, v.states), make([]float64, v.states), make([]float64, v.states)
	// Of equal decisions the first is taken, so never looking again comes before intervals that only approach it.
	if v.longest == Never {
		for control := range v.actions {
			v.backup(q, pay, control, 0, pay.held[v.follower(control)])
			visit(decision{int32(control), Never}, q)
		}
	}
	reach := v.reach()
	tabled := v.tabulate(ctx, pay, values, reach)
	for follower := range v.actions {
		if v.follower(follower) != follower {
			continue
		}
		copy(tail, values)
		fee, end := pay.lookFee, reach
		var checked []float64
		for ticks := Ticks(1); ctx.Err() == nil; ticks++ {
			if known := tabled(follower, ticks); known != nil {
				copy(followed, known)
			} else {
				v.quickBackup(followed, pay, follower, fee, tail)
			}
			more := ticks < v.shortest
			if !more {
				more = visit(decision{int32(follower), ticks}, followed)
				for _, control := range v.leaders(follower) {
					v.quickBackup(q, pay, control, fee, tail)
					more = visit(decision{int32(control), ticks}, q) || more
				}
			}
			if ticks == end && thorough {
				// With no discount, any earlier interval serves to compare with. One some multiple of 60 back evens out short cycles.
				if v.discount < 1 || checked == nil {
					checked = tail
				}
				gains := v.longerGains(follower, checked, followed)
				checked = slices.Clone(followed)
				if ticks == v.limit() {
					v.unexplored = max(v.unexplored, gains)
				} else if gains > 0 {
					end = min(end+60*(1+end/120), v.limit())
				}
			}
			if !more || ticks == end {
				break
			}
			tail, followed, fee = followed, tail, 0
		}
	}
}

// leaders lists the other controls that an action follows.
func (p *problem) leaders(follower int) (controls []int) {
	if p.model.Idle != follower {
		return nil
	}
	for control := range p.actions {
		if control != follower {
			controls = append(controls, control)
		}
	}
	return controls
}

// reach is the longest interval that a sweep tries unless it is thorough. With no cap, it follows those in use.
func (v *intervals) reach() Ticks {
	if v.longest != Never {
		return v.longest
	}
	reach := max(32, v.shortest)
	for _, d := range v.decisions {
		switch {
		case d.ticks == Never:
		case v.reachesOut:
			reach = max(reach, d.ticks+d.ticks/2)
		default:
			reach = max(reach, d.ticks)
		}
	}
	return min(reach, v.limit())
}

// longerGains bounds what any state could gain from an interval longer than k ticks. It is given the values of
// holding the follower for k-1 ticks and for k, and then looking.
//
// Write D(k) for the second of those, less the value of holding it for ever. Then D(k+1) = γP·D(k), and two bounds follow.
// Either no later D exceeds the largest D(k) among the states that can be reached; or, once the chain has mixed, D only
// shrinks by γ a tick, and strays from that by no more than the largest D(k) - γD(k-1), summed over the ticks to come.
func (v *intervals) longerGains(follower int, shorter, latest []float64) float64 {
	held, m := v.rewards.held[follower], &v.actions[follower]
	lead, drift := make([]float64, v.states), make([]float64, v.states)
	for state := range latest {
		lead[state] = latest[state] - held[state]
		change := latest[state] - v.discount*shorter[state]
		noise := v.tolerance(math.Abs(latest[state]) + math.Abs(v.rewards.tick[follower][state]))
		if v.discount < 1 {
			change -= (1 - v.discount) * held[state]
		}
		if change > noise {
			drift[state] = change / (1 - v.discount)
		}
	}
	into := m.predecessors()
	lead, drift = largestAhead(into, lead), largestAhead(into, drift)
	plus := func(a, b []float64) []float64 {
		sum := make([]float64, len(a))
		for i := range sum {
			sum[i] = a[i] + b[i]
			if math.IsNaN(sum[i]) {
				sum[i] = math.Inf(1)
			}
		}
		return sum
	}
	byLead, byDrift, byDriftFromHeld := plus(held, lead), plus(latest, drift), plus(held, drift)
	gain := 0.0
	for _, control := range append(v.leaders(follower), follower) {
		m := &v.actions[control]
		for state, decides := range v.decides {
			ahead := m.expect(state, byDrift)
			if v.discount < 1 {
				ahead = max(ahead, m.expect(state, byDriftFromHeld))
			}
			ahead = min(ahead, m.expect(state, byLead))
			excess := v.rewards.tick[control][state] + v.discount*ahead - max(v.greatest[state], v.values[state]+v.rewards.startFee)
			if decides && excess > 2*v.noise[state] {
				gain = max(gain, excess)
			}
		}
	}
	return gain
}

// largestAhead returns, for each state, the largest x among the states that it can reach, or 0 if that is more.
func largestAhead(predecessors [][]int32, x []float64) []float64 {
	var sources []int32
	for state := range x {
		if x[state] > 0 {
			sources = append(sources, int32(state))
		}
	}
	slices.SortFunc(sources, func(a, b int32) int { return cmp.Compare(x[b], x[a]) })
	largest := make([]float64, len(x))
	for _, source := range sources {
		for waiting := []int32{source}; len(waiting) > 0; {
			state := waiting[len(waiting)-1]
			waiting = waiting[:len(waiting)-1]
			if largest[state] == 0 {
				largest[state] = x[source]
				waiting = append(waiting, predecessors[state]...)
			}
		}
	}
	return largest
}
