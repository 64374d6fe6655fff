package pomdp

import (
	"cmp"
	"math"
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

// raiseBackwards improves each stage's plans in turn, from the last to the first, at the points with the most flow.
// A trial meets one layer of each stage, and would leave most with nothing better than blind plans to build on.
func (s *solver) raiseBackwards() {
	const most = 8
	for _, stage := range slices.Backward(s.stages) {
		trials := make([]*trial, len(stage.layers))
		for i := range trials {
			trials[i] = &trial{solver: s}
		}
		if s.spent > s.budget || s.ctx.Err() != nil || len(trials) == 0 {
			continue
		}
		s.each(len(trials), func(w *worker, i int) {
			l, t := stage.layers[i], trials[i]
			t.worker = w
			for _, point := range w.busiest(&l.upper, most) {
				t.backUp(place{l, l.upper.all[point].belief})
			}
		})
		s.alone(func(w *worker) {
			for _, t := range trials {
				s.adopt(w, t.found)
			}
		})
	}
}

// busiest lists at most so many points, by their flow. Corners count even with none.
func (w *worker) busiest(p *points, most int) (chosen []int) {
	flows := make([]float64, len(p.all))
	for slot, f := range p.forks {
		if f != nil {
			flows[slot/p.moves] += f.flow
		}
	}
	for point, flow := range flows {
		if flow > 0 || point < len(p.corners) {
			chosen = append(chosen, point)
		}
	}
	slices.SortStableFunc(chosen, func(a, b int) int { return cmp.Compare(flows[b], flows[a]) })
	w.work += entryCost*float64(2*len(p.forks)) + objectCost*float64(1+len(chosen))
	return chosen[:min(most, len(chosen))]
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
	path := []place{t.starts[t.random.Below(len(t.starts))]}
	ticks := 2 * t.depth * t.random.Float64()
	if t.random.Float64() < 0.1 {
		// Some walk as far as the discount reaches, since a long wait may be what pays.
		ticks *= min(t.reach/t.depth, 10)
	}
	if t.random.Float64() < 0.5 && len(t.paths) > 0 {
		path = slices.Clone(t.paths[t.random.Below(len(t.paths))])
		ticks /= 5
	}
	stray := 0.3 * math.Pow(t.random.Float64(), 2)
	for ticks += 3; ticks > 0; {
		at := path[len(path)-1]
		next, kept := t.advance(at, stray)
		if kept == 0 {
			break
		}
		path = append(path, next)
		ticks -= max(float64(next.layer.stage-at.layer.stage), t.ticksOf(kept))
	}
	for _, at := range slices.Backward(path) {
		t.backUp(at)
	}
}

// ticksOf is how much of a walk a move uses up. It may take many ticks, or often end the episode.
func (s *solver) ticksOf(kept float64) float64 { return max(1, min((1-kept)*s.reach, s.depth/4)) }

// advance plays the best plan's move, or with some chance another, and draws a signal.
// It also returns the discounted chance that the episode goes on.
func (t *trial) advance(at place, stray float64) (next place, kept float64) {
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
		return place{}, 0
	}
	t.follow(m, chosen)
	t.work += objectCost
	return place{m.to[chosen], t.child.clone()}, total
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
