package dp

import (
	"cmp"
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/gym"
)

const (
	// maxPieces bounds the plans in a sweep of prices. maxSearches bounds the solves that use up a search's budget.
	maxPieces, maxSearches = 200, 24
	// sameValue is the share of a value by which two plans must differ to count as two.
	sameValue = 1e-10
)

// Prices says which plan is best at each price in a range.
type Prices struct {
	Task      string `json:"task"`
	Sensing   string `json:"sensing"`
	Objective string `json:"objective"`
	// Optimal is true if every solve was proved so. Merged is true if some ranges stand for several plans.
	Optimal bool         `json:"optimal"`
	Merged  bool         `json:"merged"`
	Ranges  []PriceRange `json:"ranges"`

	heading string
}

// PriceRange is the prices at which one plan is best from the start. Its value is linear between them.
type PriceRange struct {
	From      float64 `json:"from"`
	To        float64 `json:"to"`
	ValueFrom float64 `json:"value_from"`
	ValueTo   float64 `json:"value_to"`
	// Loss is the most by which another plan may beat this one within the range. It is 0 unless plans were merged or not proved.
	Loss float64 `json:"loss"`
	// Looks are the plan's, counted as a [Usage] is over Per.
	Looks Worth  `json:"looks"`
	Per   string `json:"per"`
	// Changed counts the states that this plan and the one before both see, and in which they differ.
	Changed int `json:"changed"`
	// Plan has the decisions in the states that it sees, or for a horizon its first. A large model has none.
	Plan []Step `json:"plan,omitempty"`
}

// Step is a [Decision] without its value.
type Step struct {
	State    any     `json:"state"`
	Actions  []any   `json:"actions"`
	Controls []int32 `json:"controls"`
	Interval Ticks   `json:"interval"`
}

// tangent is a plan that was found at some price, and the line of its value.
type tangent struct {
	price, value, slope float64
	// bound is what no plan exceeds at that price.
	bound    float64
	solution *Solution
	// seen marks the states in which the plan's decision bears on its value.
	seen []bool
}

func (t *tangent) at(price float64) float64 { return t.value + t.slope*(price-t.price) }

// priceSweep is Eisner and Severance's method. The best value is convex in the price, so if nothing
// beats two plans at the price where their lines cross, nothing lies between them.
type priceSweep struct {
	build    func(cost float64) (*gym.Task, error)
	settings Settings
	// unit has the fees at a cost of 1.
	unit     gym.Fees
	tangents []*tangent
	unproved int
	// reserved is the most memory that one solve has taken.
	reserved int
	// floor is what counts as nothing beside the rewards.
	floor float64
}

// SweepPrices finds the values of the option cost, from low to high, at which the best plan changes.
func SweepPrices(ctx context.Context, build func(cost float64) (*gym.Task, error), low, high float64, settings Settings) (*Prices, error) {
	if !(0 <= low && low < high) {
		return nil, gym.Errorf(gym.BadOption, "a range of prices must rise from 0 or more, not from %v to %v", low, high).In("costs")
	}
	task, err := build(high)
	if err != nil {
		return nil, err
	}
	settings.SkipClocks, settings.SkipUsage = true, true
	s := &priceSweep{build: build, settings: settings, unit: gym.Fees{Look: task.Fees.Look / high, Bonus: task.Fees.Bonus / high}}
	if err := s.solveEnds(ctx, low, high); err != nil {
		return nil, err
	}
	for {
		pieces := s.envelope(low, high)
		price, found := s.nextPrice(pieces)
		if !found || len(pieces) >= maxPieces || len(s.tangents) >= s.mostSolves() || s.unproved >= maxSearches {
			return s.describe(pieces, found), nil
		}
		if _, err := s.solve(ctx, price); err != nil {
			return nil, err
		}
	}
}

// mostSolves is fewer for a large model, since each plan is kept.
func (s *priceSweep) mostSolves() int {
	return min(3*maxPieces, max(8, maxCells/2/len(s.tangents[0].seen)))
}

// reusing returns a context for one solve, which first uses the memory that earlier ones have finished with.
func (s *priceSweep) reusing(ctx context.Context) context.Context {
	reserve, used := gym.ReserveOf(ctx), 0
	return gym.WithReserve(ctx, func(bytes int) error {
		if more := used + bytes - s.reserved; more > 0 {
			if err := reserve(more); err != nil {
				return err
			}
			s.reserved += more
		}
		used += bytes
		return nil
	})
}

// solveEnds also settles the objective. If the total is not finite at either end, it is the average at every price.
func (s *priceSweep) solveEnds(ctx context.Context, low, high float64) error {
	for _, price := range []float64{high, low} {
		t, err := s.solve(ctx, price)
		if err != nil {
			return err
		}
		if t.solution.Objective == Average && s.settings.Objective != Average {
			s.settings.Objective = Average
			if price == low {
				s.tangents = nil
				return s.solveEnds(ctx, low, high)
			}
		}
	}
	// Free looks may go on for ever. That plan has no line, so one just above stands in for it.
	if t := s.tangents[0]; math.IsInf(t.slope, 0) {
		_, err := s.solve(ctx, low+(high-low)*1e-9)
		return err
	}
	return nil
}

func (s *priceSweep) solve(ctx context.Context, price float64) (*tangent, error) {
	task, err := s.build(price)
	if err != nil {
		return nil, err
	}
	t := &tangent{price: price}
	t.solution, err = solveThen(s.reusing(ctx), task, s.settings, func(ctx context.Context, p *problem, solution *Solution) error {
		return s.measure(ctx, t, p, solution, task.Fees.AtStart)
	})
	if err != nil {
		return nil, err
	}
	t.value, t.bound = t.solution.StartValue, t.solution.UpperBound
	// Only the first decisions are shown, and a horizon's others take much room.
	t.solution.Schedule = Schedule{t.solution.Schedule.first()}
	if len(t.seen) > mostShown {
		t.solution.Values, t.solution.header = nil, nil
	}
	if err := gym.ReserveOf(ctx)(48 * len(t.seen)); err != nil {
		return nil, err
	}
	if !t.solution.Optimal {
		s.unproved++
	}
	s.tangents = append(s.tangents, t)
	slices.SortStableFunc(s.tangents, func(a, b *tangent) int { return cmp.Compare(a.price, b.price) })
	return t, nil
}

// measure finds a plan's slope, from its looks and ticks as its objective weighs them, and the states that it sees.
func (s *priceSweep) measure(ctx context.Context, t *tangent, p *problem, solution *Solution, paysAtStart bool) (err error) {
	s.floor = max(s.floor, finest*p.smallest)
	var used *counts
	policy := solution.Schedule.first()
	switch {
	case solution.Objective == Average:
		used, err = p.rateCounts(ctx, policy, p.model.Starts, nil)
	case p.horizon != Never && len(solution.Schedule) == int(p.horizon):
		used, err = p.horizonCounts(ctx, solution.Schedule, p.discount)
	case p.discount < 1:
		used, err = p.discountedCounts(ctx, policy, p.model.Starts)
	default:
		used, err = p.totalCounts(ctx, policy, p.model.Starts)
	}
	if err != nil {
		return err
	}
	t.slope = s.slope(used, paysAtStart, p.blind)
	if math.IsInf(t.slope, 0) && t.price > 0 {
		return gym.Errorf(Unsolvable, "at a price of %.6g, fees or bonuses go on for ever; "+
			"set the objective average, a discount below 1, or max_ticks", t.price).In("objective")
	}
	solution.Expected = p.report(perOf(solution.Objective, p.discount), used, paysAtStart)

	c := p.chain(policy)
	if err := c.classify(ctx, p.model.Starts); err != nil {
		return err
	}
	t.seen = make([]bool, p.states)
	for state, class := range c.class {
		t.seen[state] = p.decides[state] && class != unvisited && (len(solution.Schedule) == 1 || p.model.Starts[state] > 0)
	}
	return nil
}

// slope is what a plan's value gains from each unit of the price. It is -Inf if endless fees meet endless bonuses.
func (s *priceSweep) slope(used *counts, paysAtStart, blind bool) float64 {
	if s.unit.Look == 0 || !blind && s.unit.Bonus == s.unit.Look {
		return 0
	}
	slope := -s.unit.Look * used.paid(paysAtStart)
	if s.unit.Bonus != 0 {
		slope += s.unit.Bonus * floats.Sum(used.actions)
	}
	if math.IsNaN(slope) {
		return math.Inf(-1)
	}
	return slope
}

func perOf(objective string, discount float64) string {
	switch {
	case objective == Average:
		return PerTick
	case discount < 1:
		return PerDiscounted
	}
	return PerEpisode
}

// piece is the prices at which one tangent is the highest.
type piece struct {
	*tangent
	from, to float64
}

// tolerance is the least difference that counts between a plan's value at a price and another's.
func (t *tangent) tolerance(price float64) float64 {
	return sameValue * (math.Abs(t.value) + math.Abs(t.slope)*max(price, t.price))
}

func crossing(a, b *tangent) float64 {
	return a.price + (a.value-b.at(a.price))/(b.slope-a.slope)
}

// envelope returns the best of the known plans at each price. One that is never better by more than rounding is left out.
func (s *priceSweep) envelope(low, high float64) (pieces []piece) {
	lines := slices.DeleteFunc(slices.Clone(s.tangents), func(t *tangent) bool { return math.IsInf(t.slope, 0) })
	slices.SortStableFunc(lines, func(a, b *tangent) int { return cmp.Compare(a.slope, b.slope) })
	for _, line := range lines {
		if n := len(pieces); n > 0 && line.at(high) <= pieces[n-1].at(high)+max(line.tolerance(high), pieces[n-1].tolerance(high)) {
			continue
		}
		from := low
		for len(pieces) > 0 {
			last := &pieces[len(pieces)-1]
			if last.at(last.from) > line.at(last.from)+max(last.tolerance(last.from), line.tolerance(last.from)) {
				from = crossing(last.tangent, line)
				last.to = from
				break
			}
			pieces = pieces[:len(pieces)-1]
		}
		pieces = append(pieces, piece{line, from, high})
	}
	return pieces
}

// ceiling bounds the best value at a price, by the chord between the nearest that were solved at.
func (s *priceSweep) ceiling(price float64, height func(*tangent) float64) float64 {
	next, _ := slices.BinarySearchFunc(s.tangents, price, func(t *tangent, price float64) int { return cmp.Compare(t.price, price) })
	next = min(max(next, 1), len(s.tangents)-1)
	a, b := s.tangents[next-1], s.tangents[next]
	share := (price - a.price) / (b.price - a.price)
	return (1-share)*height(a) + share*height(b)
}

// tolerance is for comparing a piece with the ceiling.
func (s *priceSweep) tolerance(p piece, price float64) float64 {
	return max(p.tolerance(price), s.ceiling(price, func(t *tangent) float64 { return t.tolerance(price) }), s.floor)
}

// nextPrice returns the corner at which an unknown plan could gain most, if one could gain at any.
func (s *priceSweep) nextPrice(pieces []piece) (price float64, found bool) {
	most := 0.0
	for _, p := range pieces[1:] {
		room := s.ceiling(p.from, func(t *tangent) float64 { return t.value }) - p.at(p.from)
		solved := slices.ContainsFunc(s.tangents, func(t *tangent) bool { return t.price == p.from })
		if !solved && room > 4*s.tolerance(p, p.from) && room > most {
			most, price, found = room, p.from, true
		}
	}
	return price, found
}

// loss bounds what any plan gains on a piece's. The gap is convex, so it is greatest at an end.
func (s *priceSweep) loss(p piece) (most float64) {
	for _, price := range []float64{p.from, p.to} {
		gap := s.ceiling(price, func(t *tangent) float64 { return t.bound }) - p.at(price)
		if gap > 100*s.tolerance(p, price) {
			most = max(most, gap)
		}
	}
	return most
}

func (s *priceSweep) describe(pieces []piece, merged bool) *Prices {
	first := pieces[0].solution
	prices := &Prices{
		Task: first.Task, Sensing: first.Sensing, Objective: first.Objective,
		Optimal: s.unproved == 0, Merged: merged, heading: first.heading(),
	}
	for i, p := range pieces {
		r := PriceRange{
			From: p.from, To: p.to, ValueFrom: p.rounded(p.from), ValueTo: p.rounded(p.to), Loss: s.loss(p),
			Looks: p.solution.Expected.Looks, Per: p.solution.Expected.Per, Plan: p.plan(),
		}
		if i > 0 {
			r.Changed = p.changedFrom(pieces[i-1].tangent)
		}
		prices.Ranges = append(prices.Ranges, r)
	}
	return prices
}

// rounded is the value at a price, or 0 if it is only rounding.
func (t *tangent) rounded(price float64) float64 {
	if math.Abs(t.at(price)) <= t.tolerance(price) {
		return 0
	}
	return t.at(price)
}

func (t *tangent) plan() (steps []Step) {
	if len(t.seen) > mostShown {
		return nil
	}
	for state, d := range t.solution.States() {
		if t.seen[state] {
			steps = append(steps, Step{d.State, d.Actions, d.Controls, d.Interval})
		}
	}
	return steps
}

func (t *tangent) changedFrom(other *tangent) (count int) {
	before := other.solution.Schedule.first()
	for state, choice := range t.solution.Schedule.first() {
		if t.seen[state] && other.seen[state] && !choice.equals(before[state]) {
			count++
		}
	}
	return count
}

func (c Choice) equals(other Choice) bool {
	for tick := range min(max(len(c.Controls), len(other.Controls)), int(c.Ticks)) {
		if c.Control(tick) != other.Control(tick) {
			return false
		}
	}
	return c.Ticks == other.Ticks
}
