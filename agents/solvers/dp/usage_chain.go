package dp

import (
	"context"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// The classes of states that do not recur.
const transient, unvisited = -1, -2

// chain is the Markov chain of the states that a policy sees. Its matrix, which may be dense, is formed only at need.
type chain struct {
	*routes
	policy Policy
	// first is each state's first leg, or thenLook where nothing is decided.
	first []int32
	// oneTick is the matrix, if no decision takes longer.
	oneTick *matrix

	// class numbers the closed classes, which the chain never leaves, from 0 up to classes.
	class   []int32
	classes int
	// leaks is true if the episode can end, or the policy stop looking.
	leaks bool
	// rows are those of the matrix. tooWide is set once they, or their factors, have not fitted.
	rows    [][]mass
	tooWide bool
	// spend, unless nil, is told the operations of each push.
	spend func(work float64)
}

func (p *problem) chain(policy Policy) *chain {
	c := &chain{routes: p.routes(), policy: policy, first: slices.Repeat([]int32{thenLook}, p.states)}
	for state, choice := range policy {
		if choice.Ticks != 0 {
			c.first[state] = c.firstLeg(choice)
		}
	}
	c.reserve()
	c.formOneTick()
	return c
}

// holdingPolicy takes one action on every tick. Its looks stand for nothing.
func (p *problem) holdingPolicy(action int) Policy {
	policy, choice := make(Policy, p.states), Choice{[]int32{int32(action)}, 1}
	for state, decides := range p.decides {
		if decides {
			policy[state] = choice
		}
	}
	return policy
}

// push plays one decision from each state, weighted by from, and sets seen to the weights at the next look.
// It returns what that uses, and by action the weights with which it begins to be held for ever.
func (c *chain) push(seen, from []float64, discount float64) (used *counts, held [][]float64) {
	c.work = c.states
	used, held = c.counts(), make([][]float64, len(c.actions))
	for state, weight := range from {
		if weight != 0 && c.first[state] != thenLook {
			c.join(c.first[state], int32(state), weight)
			used.decisions += weight
		}
	}
	clear(seen)
	for number, l := range slices.Backward(c.legs) {
		if c.isAwaited(number) {
			used.record(l, c.take(int32(number), discount, seen, held))
		}
	}
	c.reserve()
	if c.spend != nil {
		c.spend(float64(c.work))
	}
	return used, held
}

// advance is push for a caller that wants no counts.
func (c *chain) advance(seen, from []float64, discount float64) {
	if c.oneTick == nil {
		c.push(seen, from, discount)
		return
	}
	c.oneTick.scatter(seen, discount, from)
	if c.spend != nil {
		c.spend(float64(8*c.states + len(c.oneTick.next)))
	}
}

// formOneTick forms the matrix of a large policy that looks on every tick.
func (c *chain) formOneTick() {
	if c.states <= manyStates || slices.ContainsFunc(c.legs, func(l leg) bool { return l.then != thenLook }) {
		return
	}
	m := &matrix{first: make([]int32, c.states+1)}
	for state, number := range c.first {
		m.first[state+1] = m.first[state]
		if number != thenLook {
			m.first[state+1] += int32(len(c.actions[c.legs[number].action].successors(state)))
		}
	}
	entries := int(m.first[c.states])
	if !c.need("chain matrix", 2*(4*c.states+12*entries)) {
		return
	}
	m.next, m.chance = make([]int32, 0, entries), make([]float64, 0, entries)
	for state, number := range c.first {
		if number != thenLook {
			own := &c.actions[c.legs[number].action]
			m.next, m.chance = append(m.next, own.successors(state)...), append(m.chance, own.chances(state)...)
		}
	}
	c.oneTick = m
}

// visits returns how often each state is seen, from some start, before the chain comes to a state where it stops.
func (c *chain) visits(ctx context.Context, start []float64, discount float64, stops func(state int) bool) ([]float64, error) {
	b := slices.Clone(start)
	var stopping []int
	for state := range b {
		if stops(state) {
			stopping = append(stopping, state)
			b[state] = 0
		}
	}
	apply := func(dst, x []float64) {
		c.advance(dst, x, discount)
		for _, state := range stopping {
			dst[state] = 0
		}
	}
	total := floats.Sum(b)
	if total < 1e-200 {
		return b, nil
	}
	floats.Scale(1/total, b)
	// A visit's equation may sum over every state, so it is allowed more rounding than a value's.
	equations := system{apply: apply, b: b, sizes: b, grain: filled(c.states, 4*rounding), floor: 1e-18}
	visits := slices.Clone(b)
	of := equationsOf{unknown: func(state int) bool { return !stops(state) }, discount: discount, transposed: true}
	if err := c.solve(ctx, equations, of, visits); err != nil {
		return nil, err
	}
	// Where a way out is too rare to show, vast numbers of either sign seem to solve the equations.
	if !(floats.Norm(visits, 1)*rounding <= accuracy) {
		return nil, imprecise()
	}
	for state, x := range visits {
		visits[state] = total * max(x, 0)
	}
	return visits, nil
}

// classify finds the closed classes among the states that can be seen from those of positive weight.
// It searches the graph of single ticks, whose nodes are the seen states, and then the states of each leg.
func (c *chain) classify(ctx context.Context, start []float64) error {
	legOf := func(node int) (l leg, decides bool) {
		number := int32(node/c.states - 1)
		if node < c.states {
			number = c.first[node]
		}
		if number == thenLook {
			return l, false
		}
		return c.legs[number], true
	}
	g := newGraph(c.meter, c.states*(1+len(c.legs)), func(node int) (int, []int32) {
		l, decides := legOf(node)
		if !decides || l.then == thenHold {
			return 0, nil
		}
		return int(l.then+1) * c.states, c.actions[l.action].successors(node % c.states)
	})
	leaks := func(node int) bool {
		l, decides := legOf(node)
		return !decides || l.then == thenHold || c.endings.tick[l.action][node%c.states] > 0
	}
	c.class, c.classes, c.leaks = slices.Repeat([]int32{unvisited}, c.states), 0, false
	found := func(members []int, closed bool) {
		class := int32(transient)
		if slices.ContainsFunc(members, leaks) {
			c.leaks = true
		} else if closed {
			class = int32(c.classes)
			c.classes++
		}
		for _, node := range members {
			if node < c.states {
				c.class[node] = class
			}
		}
	}
	for state, weight := range start {
		if weight > 0 {
			g.search(ctx, state, found)
		}
	}
	if c.spend != nil {
		c.spend(16 * float64(g.steps))
	}
	return context.Cause(ctx)
}

func (c *chain) recurs(state int) bool { return c.class[state] >= 0 }

// byClass sums a term over the states of each closed class.
func (c *chain) byClass(term func(state int) float64) []float64 {
	sums := make([]float64, c.classes)
	for state, class := range c.class {
		if class >= 0 {
			sums[class] += term(state)
		}
	}
	return sums
}

// heaviest returns the state of greatest weight in each closed class.
func (c *chain) heaviest(weights []float64) []int {
	states := slices.Repeat([]int{-1}, c.classes)
	for state, class := range c.class {
		if class >= 0 && (states[class] < 0 || weights[state] > weights[states[class]]) {
			states[class] = state
		}
	}
	return states
}

// rates returns how often a tick each state is seen, once the chain is in its class; and a much seen state of each class.
// It counts the visits between two to that state. A rare one would not do, so the chain is first left to settle.
func (c *chain) rates(ctx context.Context) (rates []float64, anchors []int, err error) {
	settled, next := make([]float64, c.states), make([]float64, c.states)
	for state := range settled {
		if c.recurs(state) {
			settled[state] = 1
		}
	}
	if c.classes == 0 {
		return settled, nil, nil
	}
	for steps := 16; ; steps *= 16 {
		for step := 0; step < steps && ctx.Err() == nil; step++ {
			c.advance(next, settled, 1)
			floats.Add(settled, next)
			floats.Scale(0.5, settled)
		}
		anchors = c.heaviest(settled)
		rates, err = c.cycle(ctx, anchors)
		if err == nil && slices.Max(rates) <= 1e3 || ctx.Err() != nil || steps >= 1<<12 {
			break
		}
		if err == nil {
			settled = rates
		}
	}
	if err != nil {
		return nil, nil, err
	}
	ticks := c.byClass(func(state int) float64 { return rates[state] * float64(c.policy[state].Ticks) })
	for state, class := range c.class {
		if class >= 0 {
			rates[state] /= ticks[class]
		}
	}
	return rates, c.heaviest(rates), nil
}

// cycle returns the visits to each state for each visit to its class's anchor.
func (c *chain) cycle(ctx context.Context, anchors []int) ([]float64, error) {
	once, next := make([]float64, c.states), make([]float64, c.states)
	for _, state := range anchors {
		once[state] = 1
	}
	c.push(next, once, 1)
	visits, err := c.visits(ctx, next, 1, func(state int) bool { return once[state] > 0 })
	if err != nil {
		return nil, err
	}
	floats.Add(visits, once)
	return visits, nil
}

// passing returns the visits to transient states, and the chance of coming to each closed class.
// A state that can be seen has some visits, however few.
func (c *chain) passing(ctx context.Context, start []float64) (visits, chances []float64, err error) {
	visits, err = c.visits(ctx, start, 1, c.recurs)
	if err != nil {
		return nil, nil, err
	}
	for state, class := range c.class {
		if class == transient {
			visits[state] = max(visits[state], 1e-100)
		}
	}
	next := make([]float64, c.states)
	c.push(next, visits, 1)
	return visits, c.byClass(func(state int) float64 { return start[state] + next[state] }), nil
}
