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

// stage is what a search takes the future to be worth.
type stage struct {
	// values is what a look at each state is worth. q holds, by state and action,
	// the most that a string which begins so can be worth, without its start fee.
	values, q []float64
}

// beam says how to search.
type beam struct {
	// A search keeps the width most promising prefixes of each length, up to depth. It accounts for the rest in its bound.
	width, depth int
	// stages has the future by the ticks that will be left, of which there are now left. With no horizon it has one entry.
	stages []stage
	left   Ticks
	// boundOnly gives up on prefixes that can no longer change the bound.
	boundOnly bool
}

// finding is the result of a search.
type finding struct {
	// choice is the best string, and value its worth without the start fee. No string's is above bound.
	choice       Choice
	value, bound float64
	// narrow and shallow say whether the width, or the depth, dropped a prefix that might have been better.
	narrow, shallow bool
}

// searcher looks for the best string from a state, a tick at a time.
type searcher struct {
	*problem
	beam
	// work counts operations, as a clock that every run reads alike. A search is cut short at deadline.
	work, deadline int
	cutShort       bool

	now, next layer
	trail     []step
	weights   []float64
	ahead     []float64
	retraced  int

	// The search in progress. The best string ends with the step last, and then holds an action if held is not -1.
	found        finding
	noise, slack float64
	last, held   int32
}

func (p *problem) searcher() *searcher {
	return &searcher{problem: p, weights: make([]float64, p.states), ahead: make([]float64, len(p.actions))}
}

// size is about the bytes of its scratch space, and of all the strings that it has found.
func (s *searcher) size() int {
	masses, prefixes := cap(s.now.masses)+cap(s.next.masses), cap(s.now.prefixes)+cap(s.next.prefixes)
	return 16*masses + 40*prefixes + 8*(cap(s.trail)+len(s.weights)) + 4*s.retraced
}

func (s *searcher) stageAfter(ticks int) *stage {
	if s.left == Never {
		return &s.stages[0]
	}
	return &s.stages[int(s.left)-ticks]
}

// begin makes the next layer one prefix of no ticks.
func (s *searcher) begin(state int) {
	s.trail = s.trail[:0]
	s.next = layer{append(s.next.prefixes[:0], prefix{to: 1, step: -1}), append(s.next.masses[:0], mass{int32(state), 1})}
	s.work += 100
}

func (s *searcher) turnLayers() { s.now, s.next = s.next, layer{s.now.prefixes[:0], s.now.masses[:0]} }

// search finds the best string from a state that begins with an action. It must beat a known one by more than rounding,
// which includes the noise of the state's value.
func (s *searcher) search(state, action int, known Choice, worth, noise float64) finding {
	s.found, s.last = finding{choice: known, value: worth, bound: math.Inf(-1)}, -1
	s.noise, s.slack = noise, s.slackFor(noise, worth)
	s.begin(state)
	s.turnLayers()
	s.extend(s.now.prefixes[0], action, 1)
	for ticks := 1; Ticks(ticks) < min(s.longest, s.left) && len(s.next.prefixes) > 0; ticks++ {
		s.turnLayers()
		for _, p := range s.promising(ticks) {
			for action := range s.actions {
				s.extend(p, action, ticks+1)
			}
		}
	}
	if s.last >= 0 {
		s.found.choice.Controls = s.retrace()
	}
	s.found.bound = max(s.found.bound, s.found.value)
	return s.found
}

// ceiling returns what no string from a state that begins with an action can exceed. A good known one speeds it up.
func (s *searcher) ceiling(state, action int, known Choice, noise float64) float64 {
	found := s.search(state, action, known, s.worth(state, known), noise)
	return found.bound + s.slack
}

// retrace returns the controls of the best string, less the repeats of its last.
func (s *searcher) retrace() (controls []int32) {
	if s.held >= 0 {
		controls = append(controls, s.held)
	}
	for at := s.last; at >= 0; at = s.trail[at].before {
		if action := s.trail[at].action; len(controls) != 1 || controls[0] != action {
			controls = append(controls, action)
		}
	}
	slices.Reverse(controls)
	s.retraced += len(controls)
	return controls
}

// toMatter is what a prefix's bound must exceed.
func (s *searcher) toMatter() float64 {
	if s.boundOnly {
		return max(s.found.value+s.slack, s.found.bound)
	}
	return s.found.value + s.slack
}

// promising returns the present layer's best distinct prefixes.
func (s *searcher) promising(ticks int) []prefix {
	least := s.toMatter()
	all := slices.DeleteFunc(s.now.prefixes, func(p prefix) bool { return p.bound <= least })
	slices.SortFunc(all, func(a, b prefix) int { return cmp.Compare(b.bound, a.bound) })
	all = slices.CompactFunc(all, func(a, b prefix) bool { return a.earned == b.earned && a.fingerprint == b.fingerprint })
	s.work += 60 * len(all)
	kept := len(all)
	switch {
	case kept == 0:
	case s.work > s.deadline:
		kept, s.cutShort = 0, true
	case ticks >= s.depth:
		kept, s.found.shallow = 0, true
	case kept > s.width:
		kept, s.found.narrow = s.width, true
	}
	if kept < len(all) {
		s.found.bound = max(s.found.bound, all[kept].bound)
	}
	return all[:kept]
}

// tick runs one more tick after a prefix, and puts the belief at the end of the next layer.
// It returns the longer prefix, and the discounted chance that the episode was running.
func (s *searcher) tick(p prefix, action int) (longer prefix, alive float64) {
	m, reward, from := &s.actions[action], s.rewards.tick[action], len(s.next.masses)
	for _, b := range s.now.masses[p.from:p.to] {
		p.earned += b.weight * reward[b.state]
		alive += b.weight
		s.work += 4 + 3*int(m.first[b.state+1]-m.first[b.state])
		for k := m.first[b.state]; k < m.first[b.state+1]; k++ {
			next, weight := m.next[k], s.discount*b.weight*m.chance[k]
			if s.weights[next] == 0 && weight > 0 {
				s.next.masses = append(s.next.masses, mass{state: next})
			}
			s.weights[next] += weight
		}
	}
	for i := from; i < len(s.next.masses); i++ {
		b := &s.next.masses[i]
		b.weight, s.weights[b.state] = s.weights[b.state], 0
	}
	s.work += 20
	p.from, p.to = int32(from), int32(len(s.next.masses))
	return p, alive
}

// after returns a prefix's value if its belief is then worth the given values.
func (s *searcher) after(p prefix, values []float64) float64 {
	sum := p.earned
	for _, b := range s.next.masses[p.from:p.to] {
		sum += b.weight * values[b.state]
	}
	s.work += int(p.to - p.from)
	return sum
}

// extend makes a prefix of so many ticks. It tries to end the string there, and keeps
// the prefix unless even knowing the state for nothing could not make up for going on.
func (s *searcher) extend(p prefix, action, ticks int) {
	p, alive := s.tick(p, action)
	s.trail = append(s.trail, step{int32(action), p.step})
	p.step = int32(len(s.trail) - 1)
	try := func(value float64, interval Ticks, held int) {
		if value > s.found.value+s.slack {
			s.found.value, s.found.choice.Ticks = value, interval
			s.last, s.held = p.step, int32(held)
			s.slack = s.slackFor(s.noise, value)
		}
	}
	if Ticks(ticks) == s.left && s.left < s.longest {
		try(p.earned, Never, -1)
	}
	if s.left == Never && s.longest == Never {
		for held, values := range s.rewards.held {
			try(s.after(p, values), Never, held)
		}
	}
	future := s.stageAfter(ticks)
	try(s.after(p, future.values)-alive*s.rewards.lookFee, Ticks(ticks), -1)

	belief, ahead := s.next.masses[p.from:p.to], s.ahead
	clear(ahead)
	p.fingerprint = 0
	for _, b := range belief {
		p.fingerprint += b.weight * float64(uint32(b.state+1)*2654435761)
		for a, q := range future.q[int(b.state)*len(ahead):][:len(ahead)] {
			ahead[a] += b.weight * q
		}
	}
	s.work += 40 + len(belief)*(3+len(ahead))
	p.bound = p.earned + slices.Max(ahead)
	if p.bound > s.toMatter() {
		s.next.prefixes = append(s.next.prefixes, p)
	} else {
		s.next.masses = s.next.masses[:p.from]
	}
}

// worth returns the value of a given string from a state, without its start fee.
func (s *searcher) worth(state int, choice Choice) float64 {
	ticks := choice.spelt()
	if s.left != Never {
		ticks = int(min(choice.Ticks, s.left))
	}
	s.begin(state)
	p, alive := s.next.prefixes[0], 0.0
	for tick := range ticks {
		s.turnLayers()
		p, alive = s.tick(p, int(choice.Control(tick)))
	}
	switch {
	case Ticks(ticks) == choice.Ticks:
		return s.after(p, s.stageAfter(ticks).values) - alive*s.rewards.lookFee
	case s.left == Never:
		return s.after(p, s.rewards.held[choice.Control(ticks)])
	default:
		return p.earned
	}
}
