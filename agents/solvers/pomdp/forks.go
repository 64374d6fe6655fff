package pomdp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// fork is a move at a point. Once it is opened, its ceiling follows from those of the points that its branches mix.
// So the forks make a decision process of their own, whose value bounds the true one (Poupart, Kim and Kim 2011).
type fork struct {
	layer       *layer
	point, move int32
	earns       float64
	links       []link
	isOpen      bool
	// flow is about how often the best ceilings lead here from the start, with the discount. pending has yet to be passed on.
	flow, pending float64
	// known is its last certain ceiling, while bolder ones are tried.
	known float64
	// queued is the last round in which it waited to be opened.
	queued int32
}

// link is a branch of a fork.
type link struct {
	mixture
	to *layer
	// move has the greatest ceiling after it.
	branch, move int32
	// slack guesses how far a point of its own would lower the fork's ceiling.
	slack float64
}

func (f *fork) ceiling() *float64 { return f.layer.upper.ceiling(f.point, f.move) }

func (s *solver) fork(w *worker, l *layer, point, move int32) *fork {
	slot := &l.upper.forks[int(point)*l.upper.moves+int(move)]
	if *slot == nil {
		*slot = &fork{layer: l, point: point, move: move}
		s.enlist(w, *slot)
	}
	return *slot
}

func (s *solver) enlist(w *worker, f *fork) {
	stage := &s.stages[f.layer.stage+1]
	stage.forks = append(stage.forks, f)
	s.forks++
	w.taken += forkBytes
}

// open finds a fork's links at its belief, and returns its ceiling by them.
func (s *solver) open(w *worker, f *fork, b belief) float64 {
	m := &f.layer.moves[f.move]
	w.spread(m, b)
	f.earns, f.isOpen = m.earns(b), true
	w.links = w.links[:0]
	for k, to := range m.to {
		if chance := w.follow(m, k); chance > 0 {
			w.links = append(w.links, s.link(w, to, k, chance, nil))
		}
	}
	f.links = slices.Clone(w.links)
	w.work += 2 * objectCost
	w.taken += linksBytes(f.links...)
	return w.reckon(f)
}

// looseShare of the gap at a belief counts as slack even where the lower bound is flat, since that may be for want of plans.
const looseShare = 0.03

// link mixes w.child from a layer's points.
func (s *solver) link(w *worker, to *layer, branch int, chance float64, earlier []int32) link {
	return s.linkBy(w, w.mix(&to.upper, earlier, s.leastGain), to, branch, chance)
}

// linkBy is link for a given mixture.
func (s *solver) linkBy(w *worker, mixed mixture, to *layer, branch int, chance float64) link {
	k := link{mixture: mixed, to: to, branch: int32(branch)}
	if closest := slices.Max(k.weights); closest < 1-1e-9 {
		// Where the lower bound bends between the points, the true value does too, and the mixture cuts across.
		_, floor := w.best(&to.lower, w.child)
		bend := -floor
		for i, pick := range k.picks {
			bend += k.weights[i] * to.upper.all[pick].floor
		}
		gap := w.ceilingAfter(&k) - floor
		k.slack = chance * (max(0, min(bend, gap)) + max(0, gap)*(1-closest)*looseShare)
	}
	floats.Scale(chance, k.weights)
	return k
}

func (w *worker) ceilingAfter(k *link) float64 {
	w.hopes = w.rate(w.hopes, k.to.upper.ceilings, k.to.upper.moves, k.picks, k.weights)
	k.move = int32(greatest(w.hopes))
	return w.hopes[k.move]
}

func (w *worker) reckon(f *fork) float64 {
	sum := f.earns
	for i := range f.links {
		sum += w.ceilingAfter(&f.links[i])
	}
	return sum
}

// openCorners gives the fast informed bound, if that takes little of the work. Otherwise corners are opened as flow reaches them.
func (s *solver) openCorners(work float64) {
	cost := 0.0
	for _, l := range s.layers {
		for i := range l.moves {
			m := &l.moves[i]
			links := min(len(m.to), m.entries*len(m.next)/len(l.states)/max(1, len(m.reached)))
			cost += float64(len(l.states)) * (entryCost*float64(2*m.entries) + 3*objectCost*float64(1+links))
		}
	}
	if cost > work {
		return
	}
	var all []*fork
	s.alone(func(w *worker) {
		for _, l := range s.layers {
			for slot := range len(l.upper.forks) {
				all = append(all, s.fork(w, l, int32(slot/len(l.moves)), int32(slot%len(l.moves))))
			}
		}
	})
	inChunks(s.crew, all, func(w *worker, f *fork) { s.open(w, f, f.layer.upper.all[f.point].belief) })
}
