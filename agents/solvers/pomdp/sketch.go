package pomdp

import (
	"cmp"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// A head is a plan that follows a choice of branches. People read a controller as one step for each.
const (
	firstHeads    = 64
	sketchedHeads = 16
)

// sketch returns controllers that people can read, from the smallest up. It merges away the heads that matter least.
func (s *solver) sketch(w *worker, work float64) (sketches []*plan) {
	tolerance := s.tolerance()
	start, _ := s.compile(w, firstHeads, tolerance, work/8)
	start = s.polish(w, start, tolerance, work/8)
	for w.work < 2*work {
		t := s.traffic(w, start, 1e-3*s.reach, work/32)
		heads := t.heads()
		if len(heads) <= sketchedHeads {
			sketches = append(sketches, start)
		}
		merges := w.cheapestMerges(t, heads, max(1, (len(heads)-sketchedHeads)/2))
		if len(merges) == 0 {
			break
		}
		start = redirect(t, merges)
		s.evaluate(w, []*plan{start}, tolerance, work/16)
	}
	slices.Reverse(sketches)
	return sketches
}

// heads lists their places.
func (t *traffic) heads() (heads []int) {
	for _, p := range t.plans {
		for i := 0; i < len(p.next) && (len(p.next) > 1 || p == t.plans[0]); i++ {
			heads = append(heads, t.places[p.next[i]])
		}
	}
	slices.Sort(heads)
	return slices.Compact(heads)
}

// cheapestMerges gives some heads another to stand in for them, where the visits that they have would lose least.
func (w *worker) cheapestMerges(t *traffic, heads []int, count int) map[*plan]*plan {
	type merge struct {
		from, to *plan
		loss     float64
	}
	var all []merge
	for _, i := range heads {
		best := merge{from: t.plans[i], loss: math.Inf(1)}
		own := floats.Dot(t.visits[i], best.from.values)
		for _, j := range heads {
			if other := t.plans[j]; j != i && other.layer == best.from.layer {
				w.work += entryCost * float64(10+len(other.values))
				if loss := own - floats.Dot(t.visits[i], other.values); loss < best.loss {
					best.to, best.loss = other, loss
				}
			}
		}
		if best.to != nil {
			all = append(all, best)
		}
	}
	slices.SortStableFunc(all, func(a, b merge) int { return cmp.Compare(a.loss, b.loss) })
	chosen, needed := map[*plan]*plan{}, map[*plan]bool{}
	for _, m := range all {
		if len(chosen) < count && !needed[m.from] && chosen[m.to] == nil {
			chosen[m.from], needed[m.to] = m.to, true
		}
	}
	return chosen
}

// redirect copies a controller, with some heads replaced, and returns its start.
func redirect(t *traffic, merges map[*plan]*plan) *plan {
	copies := make([]*plan, len(t.plans))
	for i, p := range t.plans {
		copies[i] = &plan{layer: p.layer, move: p.move, values: p.values}
	}
	for i, p := range t.plans {
		for _, next := range p.next {
			if len(p.next) > 1 || i == 0 {
				next = cmp.Or(merges[next], next)
			}
			copies[i].next = append(copies[i].next, copies[t.places[next]])
		}
	}
	return copies[0]
}
