package dp

import (
	"cmp"
	"math"
	"slices"
)

// mass is the discounted chance of being in a state with the episode still running.
type mass struct {
	state  int32
	weight float64
}

// prefix is the first ticks of a string, and the belief that they lead to.
type prefix struct {
	// earned is the value of its ticks, and bound is at least that of any longer string.
	earned, bound float64
	// fingerprint is equal for equal beliefs.
	fingerprint float64
	// The belief is masses[from:to] of its layer; step is its entry in the trail.
	from, to, step int32
}

// step is a control, and the step before it.
type step struct{ action, before int32 }

type layer struct {
	prefixes []prefix
	masses   []mass
}

// searcher looks for the best string from a state, a tick at a time. It keeps only the
// width most promising prefixes of each length, and accounts for the rest in its bound.
type searcher struct {
	*problem
	width int
	// values is what a look at each state is worth. q holds, by state and action,
	// the most that a string which begins so can be worth, without its start fee.
	values, q []float64
	slack     float64

	now, next layer
	trail     []step
	weights   []float64
	ahead     []float64
	// work counts operations, as a clock that every run reads alike.
	work int

	// The search in progress: the best string's value and last step, and the most that a dropped prefix could give.
	best, dropped float64
	last          int32
}

func (p *problem) searcher() *searcher {
	return &searcher{problem: p, weights: make([]float64, p.states), ahead: make([]float64, len(p.actions))}
}

// search finds the best string from a state that begins with an action, if that beats known.
// It returns its controls or nil, its value or known, and a bound on the value of every such string.
func (s *searcher) search(state, action int, known float64) (controls []int32, value, bound float64) {
	s.best, s.dropped, s.last, s.trail = known, math.Inf(-1), -1, s.trail[:0]
	s.now.masses = append(s.now.masses[:0], mass{int32(state), 1})
	s.next = layer{s.next.prefixes[:0], s.next.masses[:0]}
	s.extend(prefix{to: 1, step: -1}, action)
	for ticks := 1; ticks < s.longest && len(s.next.prefixes) > 0; ticks++ {
		s.now, s.next = s.next, layer{s.now.prefixes[:0], s.now.masses[:0]}
		for _, p := range s.promising() {
			for action := range s.actions {
				s.extend(p, action)
			}
		}
	}
	for at := s.last; at >= 0; at = s.trail[at].before {
		controls = append(controls, s.trail[at].action)
	}
	slices.Reverse(controls)
	return controls, s.best, max(s.best, s.dropped)
}

// promising returns the present layer's best distinct prefixes.
func (s *searcher) promising() []prefix {
	all := slices.DeleteFunc(s.now.prefixes, func(p prefix) bool { return p.bound <= s.best+s.slack })
	slices.SortFunc(all, func(a, b prefix) int { return cmp.Compare(b.bound, a.bound) })
	all = slices.CompactFunc(all, func(a, b prefix) bool { return a.earned == b.earned && a.fingerprint == b.fingerprint })
	if len(all) > s.width {
		s.dropped, all = max(s.dropped, all[s.width].bound), all[:s.width]
	}
	return all
}

// extend runs one more tick after a prefix. It tries a look there, and keeps the longer
// prefix unless even knowing the state for nothing could not make up for going on.
func (s *searcher) extend(p prefix, action int) {
	m, from, alive := &s.actions[action], len(s.next.masses), 0.0
	for _, b := range s.now.masses[p.from:p.to] {
		p.earned += b.weight * m.reward[b.state]
		alive += b.weight
		for k := m.first[b.state]; k < m.first[b.state+1]; k++ {
			next := m.next[k]
			if s.weights[next] == 0 {
				s.next.masses = append(s.next.masses, mass{state: next})
			}
			s.weights[next] += b.weight * m.chance[k]
		}
	}
	belief, look, ahead := s.next.masses[from:], p.earned-alive*s.lookFee, s.ahead
	clear(ahead)
	p.fingerprint = 0
	for i := range belief {
		b := &belief[i]
		b.weight, s.weights[b.state] = s.discount*s.weights[b.state], 0
		look += b.weight * s.values[b.state]
		p.fingerprint += b.weight * float64(uint32(b.state+1)*2654435761)
		for a, q := range s.q[int(b.state)*len(ahead):][:len(ahead)] {
			ahead[a] += b.weight * q
		}
	}
	s.work += 40 + len(belief)*(8+len(ahead))
	s.trail = append(s.trail, step{int32(action), p.step})
	p.from, p.to, p.step = int32(from), int32(len(s.next.masses)), int32(len(s.trail)-1)
	if look > s.best+s.slack {
		s.best, s.last = look, p.step
	}
	if p.bound = p.earned + slices.Max(ahead); p.bound > s.best+s.slack {
		s.next.prefixes = append(s.next.prefixes, p)
	} else {
		s.next.masses = s.next.masses[:from]
	}
}

// worth returns the value of a given string from a state, without its start fee.
func (s *searcher) worth(state int, controls []int32) float64 {
	slack := s.slack
	s.slack, s.trail = math.Inf(-1), s.trail[:0] // Every tick then counts as the best so far, and is kept.
	s.best = 0
	s.next = layer{append(s.next.prefixes[:0], prefix{to: 1}), append(s.next.masses[:0], mass{int32(state), 1})}
	for _, action := range controls {
		s.now, s.next = s.next, layer{s.now.prefixes[:0], s.now.masses[:0]}
		s.extend(s.now.prefixes[0], int(action))
	}
	s.slack = slack
	return s.best
}
