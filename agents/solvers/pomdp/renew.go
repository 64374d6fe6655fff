package pomdp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// renew copies the best plan, and so many of those that it leads to, but turns back wherever a belief comes near an earlier one.
// It returns the copies, from the start on. Beyond them it leans on the plans that are known.
//
// Near discount 1 the newest plans are the best at every belief, since they put off a poor ending longest, and compile then
// makes nonsense of them. Their own links still say what to do, up to a repair or a reset.
func (s *solver) renew(w *worker, most int, nearness, tolerance, work float64) []*plan {
	type arrival struct {
		original *plan
		belief   belief
		// slot is the link that waits for it.
		slot **plan
	}
	var copies []*plan
	var start *plan
	var waiting queue[arrival]
	copyOf, marks := map[*plan]*plan{}, map[*layer]*plans{}
	waiting.push(arrival{s.start(), certain(), &start}, 1)
	for waiting.Len() > 0 {
		a, flow := waiting.pop()
		l := a.original.layer
		known, _ := w.best(&l.lower, a.belief)
		if *a.slot = w.nearest(marks[l], a.belief, nearness); *a.slot == nil {
			*a.slot = copyOf[a.original]
		}
		if *a.slot == nil && len(copies) == most {
			*a.slot = known
		}
		if *a.slot != nil {
			continue
		}
		m := &l.moves[a.original.move]
		own := &plan{layer: l, move: a.original.move, values: known.values, next: make([]*plan, len(m.to))}
		*a.slot, copyOf[a.original], copies = own, own, append(copies, own)
		if marks[l] == nil {
			marks[l] = &plans{}
		}
		marks[l].add(mark(own, a.belief))
		w.spread(m, a.belief)
		for k, to := range m.to {
			if chance := w.follow(m, k); chance > 0 {
				waiting.push(arrival{a.original.next[k], w.child.clone(), &own.next[k]}, flow*chance)
			} else {
				w.followAny(m, k)
				own.next[k], _ = w.best(&to.lower, w.child)
			}
		}
		w.work += objectCost*float64(6+3*len(m.to)) + entryCost*float64(4*len(l.states))
	}
	slices.Reverse(copies)
	s.evaluateInOrder(w, copies, tolerance, work)
	return copies
}

// mark is a stand-in that leads to a plan. Its value at a belief is that belief's squared length, less its squared distance from another.
func mark(p *plan, at belief) *plan {
	values := make([]float64, len(p.layer.states))
	for i, state := range at.states {
		values[state] = 2 * at.masses[i]
	}
	floats.AddConst(-floats.Dot(at.masses, at.masses), values)
	return &plan{next: []*plan{p}, values: values}
}

// nearest returns the plan of the nearest mark, if that is within a share of the belief's length.
func (w *worker) nearest(marks *plans, b belief, nearness float64) *plan {
	if marks == nil {
		return nil
	}
	found, value := w.best(marks, b)
	if value < floats.Dot(b.masses, b.masses)*(1-nearness*nearness) {
		return nil
	}
	return found.next[0]
}
