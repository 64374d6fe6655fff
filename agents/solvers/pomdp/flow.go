package pomdp

import "math"

// leastFlow is too little to follow.
const leastFlow = 1e-7

// spreadFlow follows the best ceilings from the start. The flow of earlier rounds fades, and what they left pending goes on.
func (s *solver) spreadFlow(w *worker, gap, work float64) {
	fading := tune("fading", 0.5)
	for _, stage := range s.stages {
		for _, f := range stage.forks {
			f.flow *= fading
			if f.flow < leastFlow {
				f.flow = 0
			}
		}
	}
	s.fork(w, s.layers[0], 0, 0).pending += 1 - fading
	tie := gap * tune("tie", 0.05) / math.Pow(1+s.depth, tune("tiep", 0.5))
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
		w.work += linkCost + 3*entryCost*float64(len(k.picks))
	}
}

// findDoubtful draws points by their share of the gap, for trials to begin at.
func (s *solver) findDoubtful() {
	const draws = 256
	weigh := func(f *fork) float64 { return f.flow * max(0, *f.ceiling()-f.layer.upper.all[f.point].floor) }
	total := 0.0
	for _, stage := range s.stages {
		for _, f := range stage.forks {
			total += weigh(f)
		}
	}
	s.doubtful = s.doubtful[:0]
	due := s.random.Float64()
	for _, stage := range s.stages {
		for _, f := range stage.forks {
			for due += draws * weigh(f) / total; due >= 1; due-- {
				s.doubtful = append(s.doubtful, place{f.layer, f.layer.upper.all[f.point].belief})
			}
		}
		s.spent += 20 * entryCost * float64(len(stage.forks))
	}
}
