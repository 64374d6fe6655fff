package dp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/peekgym/peekgym/internal/parallel"
)

// Clock is the best policy that looks at a fixed period.
type Clock struct {
	Period     int     `json:"period"`
	StartValue float64 `json:"start_value"`
	Policy     Policy  `json:"-"`
}

// clocks solves for the period 1, and for the best period. Either is nil if its values are not finite.
// The likeliest periods go first, so that most others are ruled out long before they are solved.
func (p *problem) clocks(ctx context.Context, optimum *intervals) (everyTick, best *Clock, err error) {
	periods, typical := make([]int, p.longest), 0.0
	for state, d := range optimum.decisions {
		typical += p.model.Starts[state] * float64(d.ticks)
	}
	for i := range periods {
		periods[i] = i + 1
	}
	slices.SortStableFunc(periods[1:], func(a, b int) int {
		return cmp.Compare(math.Abs(float64(a)-typical), math.Abs(float64(b)-typical))
	})
	// Two at a time on any machine, so that every run finds the same.
	solvers, floor := []*intervals{p.intervals(1), p.intervals(1)}, math.Inf(-1)
	for pair := range slices.Chunk(periods, len(solvers)) {
		found := make([]*Clock, len(pair))
		parallel.NewTeam(len(pair), func(_, k int) { found[k] = solvers[k].clock(ctx, pair[k], optimum.values, floor) }).Run(len(pair))
		if pair[0] == 1 {
			everyTick = found[0]
		}
		for _, c := range found {
			if c != nil && c.StartValue > floor+p.tolerance(optimum.values) {
				best, floor = c, c.StartValue
			}
		}
	}
	return everyTick, best, context.Cause(ctx)
}

// clock solves for one period. It returns nil if the start value is below floor, or not finite.
func (v *intervals) clock(ctx context.Context, period int, guess []float64, floor float64) *Clock {
	v.shortest, v.most = period, period
	copy(v.values, guess)
	clear(v.decisions)
	if reached, err := v.solve(ctx, floor); err != nil || !reached {
		return nil
	}
	return &Clock{period, v.startValue(v.values), v.policy()}
}
