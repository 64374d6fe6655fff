package pomdp

import (
	"slices"

	"github.com/peekgym/peekgym/internal/rng"
)

// place is a belief in its layer.
type place struct {
	layer  *layer
	belief belief
}

// trial is a walk through beliefs, which improves the plans on its way back.
type trial struct {
	*solver
	*worker
	random rng.Stream
	// found holds its new plans, which other trials do not see yet.
	found []*plan
}

// raise improves the lower bound on every core, until some more work is spent.
func (s *solver) raise(work float64) {
	for end := s.spent + work; s.spent < end && s.goesOn(); {
		s.tryTogether()
	}
}

// raiseBy is raise for so many trials.
func (s *solver) raiseBy(trials int) {
	for done := 0; done < trials && s.goesOn(); done += trialsTogether {
		s.tryTogether()
	}
}

// trialsTogether run side by side, without seeing one another's plans.
const trialsTogether = 6

func (s *solver) tryTogether() {
	var trials [trialsTogether]trial
	for i := range trials {
		trials[i] = trial{solver: s, random: s.random.Split()}
	}
	s.each(len(trials), func(w *worker, i int) { trials[i].run(w) })
	s.alone(func(w *worker) {
		for i := range trials {
			s.adopt(w, trials[i].found)
		}
	})
}

// raiseAlone is raise on one core.
func (s *solver) raiseAlone(w *worker, work float64) {
	for end := w.work + work; w.work < end && s.ctx.Err() == nil; {
		t := trial{solver: s, random: s.random.Split()}
		t.run(w)
		s.adopt(w, t.found)
	}
}

func (s *solver) adopt(w *worker, found []*plan) {
	for _, p := range found {
		p.use(s.round)
		p.layer.lower.add(p)
		w.taken += planBytes(p)
		s.planBytes += planBytes(p)
		w.work += entryCost * float64(20+2*len(p.values))
	}
}

func (t *trial) run(w *worker) {
	t.worker = w
	at := t.starts[t.random.Below(len(t.starts))]
	ticks := t.depth * tune("depth", 2) * t.random.Float64()
	if t.random.Float64() < tune("fromUpper", 0.3) && len(t.doubtful) > 0 {
		at = t.doubtful[t.random.Below(len(t.doubtful))]
		ticks = tune("upperDepth", 0.3) * ticks
	}
	stray := tune("stray", 0.3) * t.random.Float64()
	path := []place{at}
	for len(path) < int(ticks)+3 {
		next, goesOn := t.advance(path[len(path)-1], stray)
		if !goesOn {
			break
		}
		path = append(path, next)
	}
	for _, at := range slices.Backward(path) {
		t.backUp(at)
	}
}

// advance plays the best plan's move, or with some chance another, and draws a signal.
func (t *trial) advance(at place, stray float64) (next place, goesOn bool) {
	best, _ := t.best(&at.layer.lower, at.belief)
	number := int(best.move)
	if u := t.random.Float64(); u < stray/2 {
		number = t.random.Below(len(at.layer.moves))
	} else if u < stray {
		t.hopes = t.rate(t.hopes, at.layer.hopes, len(at.layer.moves), at.belief.states, at.belief.masses)
		number = greatest(t.hopes)
	}
	m := &at.layer.moves[number]
	t.spread(m, at.belief)
	chosen, total := -1, 0.0
	for k := range m.to {
		chance := t.follow(m, k)
		total += chance
		if t.random.Float64()*total < chance {
			chosen = k
		}
	}
	if chosen < 0 {
		return place{}, false
	}
	t.follow(m, chosen)
	t.work += objectCost
	return place{m.to[chosen], t.child.clone()}, true
}

// bestKnown is best, with the trial's own latest plan as one more candidate.
func (t *trial) bestKnown(l *layer, b belief) (*plan, float64) {
	best, value := t.best(&l.lower, b)
	if len(t.found) > 0 && t.found[len(t.found)-1].layer == l {
		latest := t.found[len(t.found)-1]
		t.work += entryCost * float64(len(b.states))
		if x := b.mean(latest.values); x > value {
			return latest, x
		}
	}
	best.use(t.round)
	return best, value
}

// backUp makes the best plan at a belief that one move and the known plans allow, if that is a gain.
func (t *trial) backUp(at place) {
	l, b := at.layer, at.belief
	_, record := t.bestKnown(l, b)
	record += t.leastGain
	chosen := -1
	t.hopes = t.rate(t.hopes, l.hopes, len(l.moves), b.states, b.masses)
	for number, hope := range t.hopes {
		if hope <= record {
			continue
		}
		if value := t.weigh(&l.moves[number], b, t.bestKnown); value > record {
			chosen, record = number, value
			t.next, t.bestNext = t.bestNext, t.next
		}
	}
	if chosen < 0 {
		return
	}
	m := &l.moves[chosen]
	p := &plan{layer: l, move: int32(chosen), next: slices.Clone(t.bestNext), values: make([]float64, len(l.states))}
	t.fill(m, p.next, t.bestKnown)
	m.values(p.values, t.after, func(k int) []float64 { return p.next[k].values })
	t.work += 3*objectCost + entryCost*float64(m.size())
	t.found = append(t.found, p)
}
