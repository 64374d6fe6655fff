package pomdp

import (
	"slices"

	"github.com/peekgym/peekgym/internal/vec"
)

// boundBySeeing sets the corners' ceilings to those of an agent that is shown every state for nothing.
func (s *solver) boundBySeeing(w *worker, work float64) {
	size := 0
	for _, l := range s.layers {
		size += len(l.states)
	}
	values := make([]float64, size)
	rest := values
	for _, l := range s.layers {
		l.upper.corners, rest = rest[:len(l.states):len(l.states)], rest[len(l.states):]
	}
	sweep := func() {
		for _, l := range slices.Backward(s.layers) {
			own := w.dense[:len(l.states)]
			for number := range l.moves {
				m := &l.moves[number]
				m.values(own, w.after, func(k int) []float64 { return m.to[k].upper.corners })
				for state, x := range own {
					*l.upper.ceiling(int32(state), int32(number)) = x
				}
				w.work += entryCost * float64(20+m.size()+6*len(m.to)+4*len(own))
			}
			l.upper.measureCorners()
		}
	}
	sure, _ := s.settle(w, values, sweep, above, s.grain, work)
	copy(values, sure)
	if !s.staged {
		sweep()
	}
}

// inherit lowers each point's ceilings to those of its origin.
func (w *worker) inherit(p *points) {
	var mixed vec.Octet
	for _, rows := range p.ceilings {
		for i := len(p.corners); i < len(p.all); i++ {
			origin := &p.all[i].origin
			vec.Mix(&mixed, rows, origin.picks, origin.weights)
			for move, x := range mixed {
				if x < rows[i][move] {
					rows[i][move] = x
				}
			}
			w.work += linkCost + weightCost*float64(len(origin.picks))
		}
	}
}

// propagate is one pass of value iteration over the forks, from the latest to the first. It keeps the ceilings true.
// It returns about how much further the bound at the start would fall if the sweeps went on.
func (s *solver) propagate(w *worker) (excess float64) {
	for _, stage := range slices.Backward(s.stages) {
		for _, f := range slices.Backward(stage.forks) {
			if f.isOpen {
				ceiling := f.ceiling()
				lowered := min(*ceiling, w.reckon(f))
				excess += f.flow * (*ceiling - lowered)
				*ceiling = lowered
			}
		}
		w.work += linkCost * float64(len(stage.forks))
		for _, l := range stage.layers {
			w.inherit(&l.upper)
		}
	}
	return excess
}

// propagateFully lowers the ceilings to the value of the forks' decision process, as far as the work allows.
func (s *solver) propagateFully(w *worker, tolerance, work float64) {
	// The unknowns are the open forks' ceilings. Every other follows from them.
	var open []*fork
	var values []float64
	for _, stage := range s.stages {
		for _, f := range stage.forks {
			if f.isOpen {
				f.known = *f.ceiling()
				open, values = append(open, f), append(values, f.known)
			}
		}
	}
	if len(open) == 0 {
		return
	}
	var known [][]vec.Octet
	for _, l := range s.layers {
		for _, rows := range l.upper.ceilings {
			known = append(known, slices.Clone(rows))
		}
	}
	apply := func() {
		rest := known
		for _, l := range s.layers {
			for _, rows := range l.upper.ceilings {
				w.work += 2 * entryCost * float64(copy(rows, rest[0]))
				rest = rest[1:]
			}
		}
		for i, f := range open {
			*f.ceiling() = min(f.known, values[i])
		}
		for _, l := range s.layers {
			w.inherit(&l.upper)
		}
		w.work += 2 * linkCost * float64(len(open))
	}
	sweep := func() {
		apply()
		for i, f := range slices.Backward(open) {
			values[i] = min(f.known, w.reckon(f))
			*f.ceiling() = values[i]
		}
	}
	sure, _ := s.settle(w, values, sweep, above, tolerance, work)
	copy(values, sure)
	apply()
}

// survey brings each point's floor and dip up to date, and the hopes.
func (s *solver) survey() {
	type span struct {
		layer    *layer
		from, to int
	}
	const length = 64
	var spans []span
	for _, l := range s.layers {
		l.upper.measureCorners()
		l.hopes = slices.Grow(l.hopes[:0], len(l.upper.ceilings))[:len(l.upper.ceilings)]
		for group, rows := range l.upper.ceilings {
			l.hopes[group] = append(l.hopes[group][:0], rows[:len(l.states)]...)
		}
		for from := 0; from < len(l.upper.all); from += length {
			spans = append(spans, span{l, from, min(from+length, len(l.upper.all))})
		}
		s.spent += objectCost + entryCost*float64(2*len(l.states)*len(l.moves))
	}
	inChunks(s.crew, spans, func(w *worker, own span) {
		p := &own.layer.upper
		for i := own.from; i < own.to; i++ {
			_, p.all[i].floor = w.best(&own.layer.lower, p.all[i].belief)
			if i >= len(p.corners) {
				p.measure(int32(i))
			}
			w.work += entryCost * float64(20+len(p.all[i].states)+p.moves)
		}
	})
}
