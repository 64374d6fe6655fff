package pomdp

import (
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/peekgym/peekgym/internal/rng"
)

// leastFlow is too little to follow.
const leastFlow = 1e-7

// spreadFlow follows the best ceilings from the start. The flow of earlier rounds fades, and what they left pending goes on.
func (s *solver) spreadFlow(w *worker, gap, work float64) {
	const fading = 0.5
	for _, stage := range s.stages {
		for _, f := range stage.forks {
			f.flow *= fading
			if f.flow < leastFlow {
				f.flow = 0
			}
		}
	}
	s.fork(w, s.layers[0], 0, 0).pending += 1 - fading
	// Some models need narrow ties and some wide, so the rounds take turns.
	tie := gap * [...]float64{0.05, 0.25, 1.2}[s.round%3] / math.Sqrt(1+min(s.reach, 1e4))
	for end, moved := w.work+work, 1.0; moved > 0.02 && w.work < end; {
		moved = 0
		for k := range s.stages {
			stage := &s.stages[k]
			for i := 0; i < len(stage.forks); i++ {
				if f := stage.forks[i]; f.pending > leastFlow {
					moved += f.pending
					s.share(w, f, tie)
				}
			}
			w.work += 4 * entryCost * float64(len(stage.forks))
		}
		if s.staged {
			return
		}
	}
}

// share divides a fork's pending flow among the moves whose ceilings nearly tie with its own: the bound falls only once they all do.
func (s *solver) share(w *worker, f *fork, tie float64) {
	p, amount := &f.layer.upper, f.pending
	f.pending = 0
	w.hopes = w.hopes[:0]
	total := 0.0
	for move := range int32(p.moves) {
		part := max(0, 1-math.Abs(*p.ceiling(f.point, move)-*f.ceiling())/tie)
		w.hopes = append(w.hopes, part)
		total += part
	}
	for move, part := range w.hopes {
		if part > 0 {
			s.passOn(w, s.fork(w, f.layer, f.point, int32(move)), amount*part/total)
		}
	}
	w.work += linkCost + 3*entryCost*float64(p.moves)
}

func (s *solver) passOn(w *worker, f *fork, amount float64) {
	f.flow += amount
	for i := range f.links {
		k := &f.links[i]
		for j, pick := range k.picks {
			s.fork(w, k.to, pick, k.move).pending += amount * k.weights[j]
		}
		w.work += linkCost + 6*entryCost*float64(len(k.picks))
	}
}

// drawPaths follows the best ceilings from the start. Trials along those paths find the plans that the upper bound hopes for.
func (s *solver) drawPaths(w *worker, work float64) {
	s.paths = s.paths[:0]
	for w.work < work {
		var path []place
		f, ticks := s.layers[0].upper.forks[0], 3*s.depth*s.random.Float64()
		for f != nil && (s.staged || ticks > 0) {
			path = append(path, place{f.layer, f.layer.upper.all[f.point].belief})
			var kept float64
			f, kept = w.drawNext(f, &s.random)
			ticks -= s.ticksOf(kept)
		}
		w.work += objectCost
		if len(path) > 0 {
			s.paths = append(s.paths, path)
		}
	}
}

// drawNext returns nil where the forks end.
func (w *worker) drawNext(f *fork, random *rng.Stream) (next *fork, total float64) {
	for i := range f.links {
		total += floats.Sum(f.links[i].weights)
		w.work += 2*linkCost + entryCost*float64(len(f.links[i].weights))
	}
	w.work += objectCost
	left := total * random.Float64()
	for i := range f.links {
		k := &f.links[i]
		for j, weight := range k.weights {
			if left -= weight; left < 0 {
				return k.to.upper.fork(k.picks[j], k.move), total
			}
		}
	}
	return nil, 0
}
