package pomdp

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/peekgym/peekgym/internal/vec"
)

// plan is a node of a controller: a move, and the plan that follows each of its branches.
type plan struct {
	layer *layer
	move  int32
	// used is the last round in which it was the best at some belief.
	used atomic.Int32
	next []*plan
	// values is what it is sure to earn from each state. It is nil once the plan serves only as part of others.
	values []float64
}

// plans is a layer's lower bound: the best of them at each belief.
type plans struct {
	all []*plan
	// panels has their values, less those of base, which spares float32 the digits that they share.
	panels vec.Panels
	base   []float64
}

// fewPlans are quicker to compare one by one.
const fewPlans = 3

func (s *plans) add(p *plan) {
	s.all = append(s.all, p)
	switch {
	case len(s.all) == fewPlans+1:
		s.index()
	case len(s.all) > fewPlans:
		s.enter(p)
	}
}

func (s *plans) index() {
	if s.base == nil {
		s.panels = vec.NewPanels(len(s.all[0].values))
	}
	s.panels.Clear()
	s.base = append(s.base[:0], s.all[0].values...)
	for _, p := range s.all {
		for state, x := range p.values {
			s.base[state] = max(s.base[state], x)
		}
	}
	for _, p := range s.all {
		s.enter(p)
	}
}

func (s *plans) enter(p *plan) {
	column := s.panels.Append()
	for state, x := range p.values {
		s.panels.Set(state, column, float32(x-s.base[state]))
	}
}

// prune drops the plans that have not been the best since a round. It keeps a layer that has been idle as it is.
func (s *plans) prune(since int32) {
	isStale := func(p *plan) bool { return p.used.Load() < since }
	if !slices.ContainsFunc(s.all, isStale) || !slices.ContainsFunc(s.all, func(p *plan) bool { return !isStale(p) }) {
		return
	}
	for _, p := range s.all {
		if isStale(p) {
			p.values = nil
		}
	}
	s.all = slices.DeleteFunc(s.all, isStale)
	if len(s.all) > fewPlans {
		s.index()
	}
}

// best returns the best plan at a belief, and its value. Rounding in the search can cost a little, but the value is the plan's own.
func (w *worker) best(s *plans, b belief) (best *plan, value float64) {
	if len(s.all) <= fewPlans {
		w.work += entryCost * float64(len(s.all)*(4+len(b.states)))
		value = math.Inf(-1)
		for _, p := range s.all {
			if x := b.mean(p.values); x > value {
				best, value = p, x
			}
		}
		return best, value
	}
	w.weights = w.weights[:0]
	for _, mass := range b.masses {
		// Subnormal products are slow.
		w.weights = append(w.weights, float32(max(mass, 1e-20)))
	}
	s.panels.LeadSums(&w.leaders, b.states, w.weights)
	w.countSearch(&s.panels, len(b.states))
	lane, top := 0, w.leaders.Scores[0]
	for i, score := range w.leaders.Scores[:min(len(s.all), vec.PanelWidth)] {
		if score > top {
			lane, top = i, score
		}
	}
	best = s.all[w.leaders.Column(lane)]
	return best, b.mean(best.values)
}

func (p *plan) use(round int32) {
	// Reading first keeps the cores from fighting over the line.
	if p.used.Load() != round {
		p.used.Store(round)
	}
}

// chooser returns a plan for a belief, and its value there.
type chooser func(l *layer, b belief) (*plan, float64)

// weigh returns what a move is worth at a belief, and sets w.next to the plans that follow. A branch that the belief rules out has none.
func (w *worker) weigh(m *move, b belief, choose chooser) float64 {
	w.spread(m, b)
	value := m.earns(b)
	w.next = w.next[:0]
	for k, to := range m.to {
		var next *plan
		if chance := w.follow(m, k); chance > 0 {
			var worth float64
			next, worth = choose(to, w.child)
			value += chance * worth
		}
		w.next = append(w.next, next)
	}
	return value
}

// fill gives a plan to each branch that has none.
func (w *worker) fill(m *move, next []*plan, choose chooser) {
	for k := range next {
		if next[k] == nil {
			w.followAny(m, k)
			next[k], _ = choose(m.to[k], w.child)
		}
	}
}
