package pomdp

import (
	"fmt"
	"math"
)

// accounts hold the work that each activity has had, so that it gets its share of the whole.
type accounts struct {
	raising, compiling, settling float64
	// sweep is the work of the latest one, and lastSettling that of the latest full propagation.
	sweep, lastSettling float64
	// size is that of the next controller to compile.
	size int
}

// narrow works on both bounds in rounds, each a little longer than the last.
func (s *solver) narrow(enough func(lower, upper float64) bool) {
	a := &accounts{size: 8}
	for isLast := false; !isLast && s.goesOn() && !s.meets(s.floor()); {
		if enough != nil && enough(s.floor(), s.ceiling()) {
			return
		}
		s.round++
		quota := min(max(tune("least", 5e5), s.spent*tune("quota", 0.07)), workPerSecond/2)
		gap := s.ceiling() - s.floor()
		s.leastGain = gap / s.reach * tune("gain", 1e-3)
		s.lower(quota)
		isLast = s.spent+2*quota > s.budget
		s.consolidate(a, gap, quota, isLast)
		before := s.spent
		s.raise(tune("share", 0.3)*s.spent - a.raising)
		a.raising += s.spent - before
		if !isLast {
			s.tidy()
		}
		if tune("v", 0) > 0 {
			plans, points := 0, 0
			for _, l := range s.layers {
				plans += len(l.lower.all)
				points += len(l.upper.all) - len(l.states)
			}
			fmt.Printf("%3d w%5.2f %.6f %.6f layers %d plans %d points %d %dMB size %d\n", s.round, s.spent/workPerSecond, s.floor(), s.ceiling(), len(s.layers), plans, points, s.memory.held>>20, a.size)
		}
	}
}

// consolidate does what one core must do alone, for each bound at once.
func (s *solver) consolidate(a *accounts, gap, quota float64, isLast bool) {
	allowance := s.budget - s.spent
	if !isLast {
		allowance = min(allowance, tune("settling", 0.25)*s.spent-a.settling)
	}
	settles := !s.staged && (isLast || allowance > tune("sweeps", 3)*math.Sqrt(s.reach)*a.sweep)
	flowing := quota * tune("flowing", 0.1)
	expected := 2*a.sweep + flowing
	if settles {
		expected = min(allowance, max(expected, a.lastSettling))
	}
	before := s.spent
	s.each(2, func(w *worker, i int) {
		if i == 0 {
			s.propagate(w)
			a.sweep = w.work
			if settles {
				s.propagateFully(w, gap*tune("settled", 0.01), allowance)
				a.settling += w.work
				a.lastSettling = w.work
			}
			s.spreadFlow(w, gap, flowing)
			return
		}
		if a.compiling < tune("compiling", 0.15)*s.spent {
			s.adoptController(w, a, gap, quota)
		}
		s.raiseAlone(w, expected-w.work)
	})
	a.raising += (s.spent - before) / 2
}

// adoptController compiles one of the next size. The sizes rise as far as the work allows, and then begin again.
func (s *solver) adoptController(w *worker, a *accounts, gap, quota float64) {
	start, isWhole := s.compile(w, a.size, gap*1e-4, 2*quota)
	if tune("polish", 1) > 0 {
		start = s.polish(w, start, gap*1e-4, quota)
	}
	if tune("v", 0) > 1 {
		fmt.Println("   compiled", a.size, len(postOrder([]*plan{start})), start.values[0], w.work/1e6)
	}
	s.adopt(w, postOrder([]*plan{start}))
	a.compiling += w.work
	a.size *= int(tune("growth", 4))
	if isWhole || w.work > quota {
		a.size = 8 + s.random.Below(24)
	}
}

func (s *solver) tidy() {
	s.start().use(s.round)
	for _, l := range s.layers {
		l.lower.prune(s.round - int32(tune("window", 4)))
	}
	if s.planBytes > 2*s.recounted+1<<24 {
		s.recountPlans()
	}
	s.survey()
	s.findDoubtful()
}
