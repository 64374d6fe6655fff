package pomdp

import (
	"fmt"
	"math"
)

// accounts hold the work that each activity has had, so that it gets its share of the whole.
type accounts struct {
	raising, backwards, compiling, settling float64
	// sweep is the work of the latest one, and sweeps how many the latest full propagation took.
	sweep, sweeps float64
	// excess is the share of the gap that sweeps alone would still close.
	excess float64
	// rise is the share of the gap that the lower bound has lately closed in a round.
	rise float64
	// size is that of the next controller.
	size int
}

// narrow works on both bounds in rounds, each a little longer than the last.
// It leaves half of the tolerance for making the controller smaller.
func (s *solver) narrow(enough func(lower, upper float64) bool) {
	a := &accounts{size: 8, sweeps: 2 * math.Sqrt(s.reach)}
	for isLast := false; !isLast && s.goesOn() && s.ceiling()-s.floor() > s.tolerance()/2; {
		if enough != nil && enough(s.floor(), s.ceiling()) {
			return
		}
		s.round++
		s.drag = 1 + 0.6*min(1, float64(s.forks)/60000)
		quota := min(max(tune("least", 5e5), s.spent*tune("quota", 0.07)), workPerSecond/2)
		floor, gap := s.floor(), s.ceiling()-s.floor()
		s.leastGain = gap / s.reach * tune("gain", 1e-2)
		s.leastMass = min(1e-4, tune("mass", 1e-3)*gap/max(math.Abs(s.floor()), s.scale))
		s.lower(quota)
		isLast = s.spent+quota+a.finalSettling(s.budget) > s.budget
		s.consolidate(a, gap, quota, isLast)
		before := s.spent
		if s.staged && (isLast || a.backwards < tune("backwards", 0.15)*s.spent) {
			s.raiseBackwards(int(tune("busiest", 8)))
			a.backwards += s.spent - before
		}
		a.rise = max(a.rise/2, (s.floor()-floor)/gap)
		s.raise(max(tune("share", 0.25)*s.spent-a.raising, quota*min(tune("risemax", 2), a.rise*tune("rise", 40))))
		a.rise = max(a.rise, (s.floor()-floor)/gap)
		a.raising += s.spent - before
		if !isLast {
			s.tidy(a)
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

// finalSettling is the work to keep for the last full propagation.
func (a *accounts) finalSettling(budget float64) float64 {
	return min(1.3*a.sweeps*a.sweep, budget*(0.05+tune("final", 0.5)*min(a.excess, 1)))
}

// consolidate does what one core must do alone, for each bound at once.
func (s *solver) consolidate(a *accounts, gap, quota float64, isLast bool) {
	allowance := s.budget - s.spent
	if !isLast {
		allowance = min(allowance/2, (tune("settling", 0.15)+tune("settlex", 0.4)*min(a.excess, 1))*s.spent-a.settling)
	}
	settles := !s.staged && (isLast || allowance > a.sweeps*a.sweep)
	flowing := quota * tune("flowing", 0.1)
	expected := 2*a.sweep + flowing
	if settles {
		allowance = min(s.budget-s.spent, 2*allowance)
		expected += min(allowance, a.sweeps*a.sweep)
	}
	before := s.spent
	s.each(2, func(w *worker, i int) {
		if i == 0 {
			excess := s.propagate(w)
			a.sweep, a.excess = w.work, max(a.excess/2, excess/gap)
			if settles {
				s.propagateFully(w, gap*tune("settled", 0.03), allowance)
				a.settling += w.work
				a.sweeps = w.work / a.sweep
			}
			if !isLast {
				s.spreadFlow(w, gap, flowing)
			}
			return
		}
		s.adoptControllers(w, a, gap, min(quota, tune("compiling", 0.15)*s.spent-a.compiling))
		s.raiseAlone(w, expected-w.work)
	})
	a.raising += (s.spent - before) / 2
	s.alone(func(w *worker) { s.drawPaths(w, quota*tune("drawing", 0.02)) })
}

// adoptControllers compiles some. Their sizes rise as far as the work allows, and then begin again.
func (s *solver) adoptControllers(w *worker, a *accounts, gap, work float64) {
	tolerance, most := gap*1e-3, max(work, 0.07*s.spent)
	for w.work < work && s.ctx.Err() == nil {
		before := w.work
		if !s.staged && s.reach > 50 {
			s.adopt(w, s.renew(w, 8*a.size, 0.1*math.Pow(s.random.Float64(), 2), tolerance, most))
		}
		start, isWhole := s.compile(w, a.size, tolerance, 2*most)
		start = s.polish(w, start, tolerance, most)
		s.adopt(w, postOrder([]*plan{start}))
		a.size *= int(tune("growth", 4))
		if isWhole || w.work-before > most {
			a.size = 4 + s.random.Below(28)
		}
	}
	a.compiling += w.work
}

func (s *solver) tidy(a *accounts) {
	window := int32(3)
	if a.rise > tune("fast", 0.02) {
		window = 0
	}
	s.start().use(s.round)
	for _, l := range s.layers {
		l.lower.prune(s.round - window)
	}
	if s.planBytes > 2*s.recounted+1<<24 {
		s.recountPlans()
	}
	s.survey()
}
