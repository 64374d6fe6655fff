package pomdp

import "math"

// These shares of all the work so far were found by trial, on models of many kinds.
const (
	// roundShare is what a round adds to the upper bound's points.
	roundShare = 0.07
	// trialShare, backwardsShare and compileShare are for the lower bound.
	trialShare, backwardsShare, compileShare = 0.25, 0.15, 0.15
	// settleShare is for propagating the ceilings fully. It grows by up to settleExtra while sweeps lag behind the points.
	settleShare, settleExtra = 0.15, 0.4
)

// accounts hold the work that each activity has had, so that it gets its share.
type accounts struct {
	raising, backwards, compiling, settling float64
	// sweep is the work of the latest one, and sweeps how many the latest full propagation took.
	sweep, sweeps float64
	// excess is the share of the gap that sweeps alone would still close, and rise what the lower bound has lately closed in a round.
	excess, rise float64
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
		floor, gap := s.floor(), s.ceiling()-s.floor()
		quota := min(max(workPerSecond/1500, roundShare*s.spent), workPerSecond/2)
		s.beginRound(gap)
		s.lower(quota)
		isLast = s.spent+quota+a.finalSettling(s.budget) > s.budget
		s.consolidate(a, gap, quota, isLast)

		before := s.spent
		if s.staged && (isLast || a.backwards < backwardsShare*s.spent) {
			s.raiseBackwards()
			a.backwards += s.spent - before
		}
		a.rise = max(a.rise/2, (s.floor()-floor)/gap)
		s.raise(max(trialShare*s.spent-a.raising, quota*min(2, 40*a.rise)))
		a.rise = max(a.rise, (s.floor()-floor)/gap)
		a.raising += s.spent - before
		if !isLast {
			s.tidy(a)
		}
	}
}

// beginRound makes the search as fine as the gap deserves.
func (s *solver) beginRound(gap float64) {
	s.round++
	s.drag = 1 + 0.8*min(1, float64(s.forks)/30000)
	s.leastGain = gap / s.reach / 100
	s.leastMass = 1e-4 * min(1, gap/max(math.Abs(s.floor()), s.scale))
}

// finalSettling is the work to keep for the last full propagation.
func (a *accounts) finalSettling(budget float64) float64 {
	return min(1.3*a.sweeps*a.sweep, budget*(0.05+0.5*min(a.excess, 1)))
}

// consolidate does what one core must do alone, for each bound at once. Neither job reads what the other changes.
func (s *solver) consolidate(a *accounts, gap, quota float64, isLast bool) {
	left := s.budget - s.spent
	saved := min(left/2, (settleShare+settleExtra*min(a.excess, 1))*s.spent-a.settling)
	settling := 0.0
	switch {
	case s.staged:
	case isLast:
		settling = left
	case saved > a.sweeps*a.sweep:
		settling = 2 * saved
	}
	flowing := quota / 10
	expected := 2*a.sweep + flowing + min(settling, a.sweeps*a.sweep)
	before := s.spent
	s.each(2, func(w *worker, i int) {
		if i == 1 {
			s.adoptControllers(w, a, gap, min(quota, compileShare*s.spent-a.compiling))
			s.raiseAlone(w, expected-w.work)
			return
		}
		a.excess = max(a.excess/2, s.propagate(w)/gap)
		a.sweep = w.work
		if settling > 0 {
			s.propagateFully(w, 0.03*gap, settling/s.drag)
			a.settling += s.drag * w.work
			a.sweeps = w.work / a.sweep
		}
		if !isLast {
			s.spreadFlow(w, gap, flowing)
		}
	})
	a.raising += (s.spent - before) / 2
	s.alone(func(w *worker) { s.drawPaths(w, quota/50) })
}

// adoptControllers makes some. Their sizes rise as far as the work allows, and then begin again.
func (s *solver) adoptControllers(w *worker, a *accounts, gap, work float64) {
	const longReach = 50
	tolerance, most := gap/1000, max(work, roundShare*s.spent)
	for w.work < work && s.ctx.Err() == nil {
		before := w.work
		if !s.staged && s.reach > longReach {
			s.adopt(w, s.renew(w, 8*a.size, math.Pow(s.random.Float64(), 2)/10, tolerance, most))
		}
		start, isWhole := s.compile(w, a.size, tolerance, 2*most)
		s.adopt(w, postOrder([]*plan{s.polish(w, start, tolerance, most)}))
		a.size *= 4
		if isWhole || w.work-before > most {
			a.size = 4 + s.random.Below(28)
		}
	}
	a.compiling += w.work
}

func (s *solver) tidy(a *accounts) {
	// While the lower bound rises fast, older plans only slow the searches.
	keptRounds := int32(3)
	if a.rise > 0.02 {
		keptRounds = 0
	}
	s.start().use(s.round)
	for _, l := range s.layers {
		l.lower.prune(s.round - keptRounds)
	}
	if s.planBytes > 2*s.recounted+1<<24 {
		s.recountPlans()
	}
	s.survey()
}
