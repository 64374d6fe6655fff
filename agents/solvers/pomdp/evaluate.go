package pomdp

import (
	"slices"
)

// postOrder lists the plans that some lead to, each after those that follow it, as far as cycles allow.
func postOrder(roots []*plan) (order []*plan) {
	type visit struct {
		plan *plan
		done int
	}
	seen := map[*plan]bool{}
	path := []visit{{plan: &plan{next: roots}}}
	for len(path) > 0 {
		top := &path[len(path)-1]
		if top.done == len(top.plan.next) {
			order = append(order, top.plan)
			path = path[:len(path)-1]
			continue
		}
		next := top.plan.next[top.done]
		top.done++
		if !seen[next] {
			seen[next] = true
			path = append(path, visit{plan: next})
		}
	}
	return order[:len(order)-1]
}

// divide cuts a vector into a part for each plan's states.
func divide(all []float64, plans []*plan) [][]float64 {
	parts := make([][]float64, len(plans))
	for i, p := range plans {
		size := len(p.layer.states)
		parts[i], all = all[:size:size], all[size:]
	}
	return parts
}

// evaluate finds values that the plans of a closed controller are sure to earn. Those that they have are the first guess.
func (s *solver) evaluate(w *worker, roots []*plan, tolerance, work float64) (settled bool) {
	return s.evaluateInOrder(w, postOrder(roots), tolerance, work)
}

// evaluateInOrder is evaluate for plans that may also lead to others, whose values stand. It is quickest if each comes after those that follow it.
func (s *solver) evaluateInOrder(w *worker, order []*plan, tolerance, work float64) (settled bool) {
	size, cost := 0, 0.0
	for _, p := range order {
		size += len(p.layer.states)
		cost += entryCost * float64(30+p.layer.moves[p.move].size()+6*len(p.next))
	}
	values := make([]float64, size)
	for i, own := range divide(values, order) {
		copy(own, order[i].values)
		order[i].values = own
	}
	w.work += 3 * objectCost * float64(len(order))
	sweep := func() {
		for _, p := range order {
			own := w.dense[:len(p.values)]
			p.layer.moves[p.move].values(own, w.after, func(k int) []float64 { return p.next[k].values })
			copy(p.values, own)
		}
		w.work += cost
	}
	sure, settled := s.settle(w, values, sweep, below, tolerance, work)
	for i, own := range divide(sure, order) {
		// Or one plan that is kept would keep the values of all.
		order[i].values = slices.Clone(own)
	}
	return settled
}

// traffic is how a controller is used: its plans, each before those that follow it, and their discounted visits in each state.
type traffic struct {
	plans  []*plan
	visits [][]float64
	// places is by plan.
	places  map[*plan]int
	settled bool
}

func (s *solver) traffic(w *worker, start *plan, tolerance, work float64) *traffic {
	t := &traffic{plans: postOrder([]*plan{start}), places: map[*plan]int{}}
	slices.Reverse(t.plans)
	size := 0
	for i, p := range t.plans {
		t.places[p] = i
		size += len(p.layer.states)
	}
	// A sweep carries forward what it can. The unknowns are the visits that come back round a cycle.
	all, returning := make([]float64, size), make([]float64, size)
	t.visits = divide(all, t.plans)
	returns := divide(returning, t.plans)
	var targets [][]float64
	for i, p := range t.plans {
		for _, next := range p.next {
			if place := t.places[next]; place > i {
				targets = append(targets, t.visits[place])
			} else {
				targets = append(targets, returns[place])
			}
		}
	}
	w.borrow(16*size + 100*len(t.plans) + 24*len(targets))
	w.work += objectCost * float64(2*len(t.plans)+len(targets))
	sweep := func() {
		copy(all, returning)
		clear(returning)
		all[0]++
		rest := targets
		for i, p := range t.plans {
			m := &p.layer.moves[p.move]
			w.child.gather(t.visits[i])
			w.spread(m, w.child)
			for k := range p.next {
				m.branches[k].deliver(rest[k], w.reached)
			}
			rest = rest[len(p.next):]
			w.work += entryCost * float64(40+len(p.layer.states)+m.entries+6*len(p.next))
		}
	}
	_, t.settled = s.settle(w, returning, sweep, above, tolerance, work)
	return t
}
