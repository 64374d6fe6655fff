package pomdp

import (
	"math"
	"slices"
)

// adoptBlindPlans begins the lower bound: for each control, hold it wherever that is allowed, at the least cost.
func (s *solver) adoptBlindPlans(w *worker, work float64) {
	controls := len(s.model.Tables)
	for control := 0; control < controls && (control == 0 || w.work < work); control++ {
		own := make(map[*layer]*plan, len(s.layers))
		var controller []*plan
		for _, l := range s.layers {
			own[l] = &plan{layer: l, move: int32(cheapest(l.moves, control)), values: make([]float64, len(l.states))}
			controller = append(controller, own[l])
		}
		for _, p := range controller {
			for _, to := range p.layer.moves[p.move].to {
				p.next = append(p.next, own[to])
			}
		}
		s.evaluate(w, controller, s.grain, work/float64(controls))
		s.adopt(w, controller)
	}
}

func cheapest(moves []move, control int) (best int) {
	for number, m := range moves {
		fits, bestFits := m.control == control, moves[best].control == control
		if fits && !bestFits || fits == bestFits && m.reward > moves[best].reward {
			best = number
		}
	}
	return best
}

// recruit is a plan on its way into a controller.
type recruit struct {
	*plan
	// masses sums the beliefs that reach it, and flow their weights.
	masses []float64
	flow   float64
	chosen bool
	// heads is true if it follows a choice of branches.
	heads bool
}

// choosePlans follows the best plans from the start, and returns about so many of those that are most used.
// Every layer that they lead to has one.
func (s *solver) choosePlans(w *worker, most int) (chosen []*recruit, isWhole bool) {
	const faint, longestRun = 1e-30, 32
	isWhole = true
	recruits, served := map[*plan]*recruit{}, map[*layer]bool{}
	var waiting queue[*recruit]
	reach := func(l *layer, flow float64, heads bool) {
		best, _ := w.best(&l.lower, w.child)
		k := recruits[best]
		if k == nil {
			k = &recruit{plan: best, masses: make([]float64, len(l.states))}
			recruits[best] = k
		}
		k.flow += flow
		k.heads = k.heads || heads
		for i, state := range w.child.states {
			k.masses[state] += flow * w.child.masses[i]
		}
		if !k.chosen {
			waiting.push(k, k.flow)
		}
		w.work += 2*objectCost + entryCost*float64(len(w.child.states))
	}
	w.child = certain()
	reach(s.layers[0], 1, false)
	heads := 0
	for waiting.Len() > 0 {
		k, _ := waiting.pop()
		// A run of plans with no choice between them counts as one, so that a long wait is not cut short.
		isFull := heads >= most && k.heads || len(chosen) >= longestRun*most
		if k.chosen || isFull && served[k.layer] {
			isWhole = isWhole && k.chosen
			continue
		}
		if k.heads {
			heads++
		}
		k.chosen, served[k.layer] = true, true
		chosen = append(chosen, k)
		m, flow := &k.layer.moves[k.move], k.flow
		w.spread(m, normalised(k.masses))
		for branch, to := range m.to {
			if chance := w.follow(m, branch); chance > 0 {
				reach(to, max(flow*chance, faint), len(m.to) > 1)
			} else if !served[to] {
				w.followAny(m, branch)
				reach(to, faint, true)
			}
		}
	}
	return chosen, isWhole
}

// compile makes a closed controller of about so many plans, from the best that are known, and returns its start.
// Its cycles settle in one evaluation what would take trials as many backups as the discount is long.
func (s *solver) compile(w *worker, most int, tolerance, work float64) (start *plan, isWhole bool) {
	chosen, isWhole := s.choosePlans(w, most)
	nodes, masses := make([]*plan, len(chosen)), make([][]float64, len(chosen))
	for i, k := range chosen {
		nodes[i], masses[i] = k.plan, k.masses
	}
	start = w.relink(nodes, masses)
	s.evaluate(w, []*plan{start}, tolerance, work)
	return start, isWhole
}

// polish tries to better a controller, by linking its plans again for the beliefs at which it really plays them.
func (s *solver) polish(w *worker, start *plan, tolerance, work float64) *plan {
	for end := w.work + work; w.work < end && s.ctx.Err() == nil; {
		t := s.traffic(w, start, 1e-3*s.reach, work/8)
		other := w.relink(t.plans, t.visits)
		s.evaluate(w, []*plan{other}, tolerance, work/4)
		if other.values[0] <= start.values[0]+tolerance {
			break
		}
		start = other
	}
	return start
}

// relink copies some plans into a closed controller, in which each makes the move, and takes the links, that are best for its masses.
// It returns the first.
func (w *worker) relink(nodes []*plan, masses [][]float64) *plan {
	offered, copies := map[*layer]*plans{}, make([]*plan, len(nodes))
	for i, p := range nodes {
		copies[i] = &plan{layer: p.layer, move: p.move, values: p.values}
		if offered[p.layer] == nil {
			offered[p.layer] = &plans{}
		}
		offered[p.layer].add(copies[i])
		w.work += 5*objectCost + entryCost*float64(4*len(p.values))
	}
	choose := func(l *layer, b belief) (*plan, float64) { return w.best(offered[l], b) }
	isOffered := func(l *layer) bool { return offered[l] != nil }
	for i, p := range copies {
		b := normalised(masses[i])
		if len(b.states) == 0 {
			b = even(len(p.values))
		}
		record := math.Inf(-1)
		for number := range p.layer.moves {
			m := &p.layer.moves[number]
			isFree := len(nodes) <= fewNodes && !slices.ContainsFunc(m.to, func(l *layer) bool { return !isOffered(l) })
			if int32(number) != nodes[i].move && !isFree {
				continue
			}
			if value := w.weigh(m, b, choose); value > record {
				w.fill(m, w.next, choose)
				record, p.move, p.next = value, int32(number), slices.Clone(w.next)
			}
		}
	}
	return copies[0]
}

// fewNodes is the size up to which the plans of a controller may change their moves. In a larger one they seldom would.
const fewNodes = 256
