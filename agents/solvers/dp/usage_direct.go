package dp

import (
	"context"
	"math/bits"
	"slices"
)

const (
	// Elimination is tried once so many products of GMRES fail to cut the residual to this share.
	trialProducts, goodProgress = 60, 0.02
	// Elimination gives up past so many entries for each state, or so many operations.
	mostEntries, eliminationWork = 512, 2e9
	// hubShare is how many times the mean a state's predecessors must be for it to be eliminated last.
	hubShare = 8
)

// equationsOf says which of a chain's equations a system is: x = b + A·x among the unknown states, or its transpose.
type equationsOf struct {
	unknown    func(state int) bool
	discount   float64
	transposed bool
}

// solve turns x into a system's solution. GMRES is quick where states mix quickly. Where they do not, each leads
// to few others, so the matrix can be formed and eliminated. The system then only has to confirm the result.
func (c *chain) solve(ctx context.Context, s system, of equationsOf, x []float64) error {
	if c.rows == nil && !c.tooWide {
		if s.solvesQuickly(ctx, x) || ctx.Err() != nil {
			return context.Cause(ctx)
		}
		c.formRows(ctx, of.discount)
	}
	if !c.tooWide {
		e, err := c.eliminate(ctx, of.unknown)
		if err != nil {
			return err
		}
		if e != nil {
			e.solve(x, s.b, of.transposed)
		}
	}
	return s.solve(ctx, x, exact)
}

// solvesQuickly runs GMRES for as long as it makes good progress. A good start proves nothing: a slow diffusion has one.
func (s *system) solvesQuickly(ctx context.Context, x []float64) bool {
	for before := s.measure(x, exact).norm; ; {
		brief, stop := context.WithCancel(ctx)
		trial, products := *s, 0
		trial.apply = func(dst, x []float64) {
			products++
			if products == trialProducts {
				stop()
			}
			s.apply(dst, x)
		}
		err := trial.solve(brief, x, exact)
		stop()
		if err == nil {
			return true
		}
		after := s.measure(x, exact).norm
		if !(after < goodProgress*before) {
			return false
		}
		before = after
	}
}

// formRows lists what each state leads to at the next look, unless that is too much. A chain is used with one discount.
func (c *chain) formRows(ctx context.Context, discount float64) {
	rows, entries, began := make([][]mass, c.states), 0, c.work
	var now, next []mass
	for state, number := range c.first {
		if number == thenLook {
			continue
		}
		now = append(now[:0], mass{int32(state), 1})
		for ; number >= 0 && len(now) <= mostEntries; number = c.legs[number].then {
			next = c.tick(next[:0], now, c.legs[number].action, discount)
			now, next = next, now
		}
		if number == thenLook {
			rows[state] = slices.Clone(now)
			entries += len(now)
		}
		if number >= 0 || c.work-began > eliminationWork || ctx.Err() != nil || !c.need("chain rows", 2*(24*c.states+20*entries)) {
			c.tooWide, rows = true, nil
			break
		}
	}
	c.rows = rows
	if c.spend != nil {
		c.spend(float64(c.work - began))
	}
}

// tick appends where some masses are after an action. Chances too faint to change a digit are dropped.
func (c *chain) tick(dst, from []mass, action int32, discount float64) []mass {
	m := &c.actions[action]
	for _, source := range from {
		if source.weight < 1e-20 {
			continue
		}
		chances := m.chance[m.first[source.state]:]
		for k, state := range m.successors(int(source.state)) {
			if c.weights[state] == 0 {
				dst = append(dst, mass{state: state})
			}
			c.weights[state] += discount * source.weight * chances[k]
			c.work += 4
		}
	}
	for i, arrival := range dst {
		dst[i].weight = c.weights[arrival.state]
		c.weights[arrival.state] = 0
	}
	return dst
}

// elimination is I - A as (D - L)·(I - U), with the states in some order. L and U are by place in that order.
type elimination struct {
	order        []int
	lower, upper [][]mass
	pivots       []float64
}

// hubsLast orders states as the model does, but for those that many lead to, such as the state after a repair.
func (c *chain) hubsLast(unknown func(int) bool) []int {
	into, entries := make([]int, c.states), 0
	for _, row := range c.rows {
		for _, entry := range row {
			into[entry.state]++
		}
		entries += len(row)
	}
	var order, hubs []int
	for state, count := range into {
		switch {
		case !unknown(state):
		case count > hubShare*(1+entries/c.states):
			hubs = append(hubs, state)
		default:
			order = append(order, state)
		}
	}
	return append(order, hubs...)
}

// eliminate returns nil if the factors would be too large.
func (c *chain) eliminate(ctx context.Context, unknown func(int) bool) (*elimination, error) {
	e := &elimination{order: c.hubsLast(unknown)}
	places := slices.Repeat([]int32{-1}, c.states)
	for place, state := range e.order {
		places[state] = int32(place)
	}
	row := sparseRow{make([]float64, len(e.order)), make([]uint64, len(e.order)/64+1)}
	entries, work := 0, 0
	for place, state := range e.order {
		for _, entry := range c.rows[state] {
			if places[entry.state] >= 0 {
				row.add(places[entry.state], entry.weight)
			}
		}
		work += e.addRow(row)
		entries += len(e.lower[place]) + len(e.upper[place])
		if !(e.pivots[place] > rounding) {
			return nil, imprecise()
		}
		if entries > mostEntries*c.states || work > eliminationWork || ctx.Err() != nil || !c.need("elimination", 2*(100*c.states+32*entries)) {
			c.tooWide = true
			return nil, context.Cause(ctx)
		}
	}
	if c.spend != nil {
		c.spend(float64(work))
	}
	return e, nil
}

// sparseRow has a bit for each of its entries, so that they can be taken in order while more are added.
type sparseRow struct {
	entries []float64
	present []uint64
}

func (r sparseRow) add(place int32, x float64) {
	r.entries[place] += x
	r.present[place/64] |= 1 << (place % 64)
}

// addRow eliminates the next row, which it empties, and returns the operations that took.
func (e *elimination) addRow(row sparseRow) (work int) {
	diagonal, pivot := int32(len(e.pivots)), 1.0
	var lower, upper []mass
	for word := range row.present {
		for row.present[word] != 0 {
			place := int32(64*word + bits.TrailingZeros64(row.present[word]))
			row.present[word] &= row.present[word] - 1
			x := row.entries[place]
			row.entries[place] = 0
			switch {
			case x < 1e-100:
			case place == diagonal:
				pivot -= x
			case place > diagonal:
				upper = append(upper, mass{place, x})
			default:
				lower = append(lower, mass{place, x})
				for _, entry := range e.upper[place] {
					row.add(entry.state, x*entry.weight)
				}
				work += len(e.upper[place])
			}
		}
	}
	for i := range upper {
		upper[i].weight /= pivot
	}
	e.lower = append(e.lower, lower)
	e.upper = append(e.upper, upper)
	e.pivots = append(e.pivots, pivot)
	return work + len(row.present)
}

func (e *elimination) solve(dst, b []float64, transposed bool) {
	x := make([]float64, len(e.order))
	for place, state := range e.order {
		x[place] = b[state]
	}
	gather := func(place int, row []mass) {
		for _, entry := range row {
			x[place] += entry.weight * x[entry.state]
		}
	}
	scatter := func(place int, row []mass) {
		for _, entry := range row {
			x[entry.state] += entry.weight * x[place]
		}
	}
	if transposed {
		for place, row := range e.upper {
			scatter(place, row)
		}
		for place, row := range slices.Backward(e.lower) {
			x[place] /= e.pivots[place]
			scatter(place, row)
		}
	} else {
		for place, row := range e.lower {
			gather(place, row)
			x[place] /= e.pivots[place]
		}
		for place, row := range slices.Backward(e.upper) {
			gather(place, row)
		}
	}
	for place, state := range e.order {
		dst[state] = x[place]
	}
}
