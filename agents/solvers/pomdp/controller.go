package pomdp

import (
	"slices"

	"gonum.org/v1/gonum/floats"
)

// Controller is a policy as a graph. Its first node is the reset, which has no move.
type Controller struct {
	// Value is what it is sure to earn.
	Value float64
	Nodes []Node
	// Counted is true if the nodes have their visits.
	Counted bool
}

// Node is a move, and where each reading leads. It has no branches if the episode ends with it.
type Node struct {
	Phase, Move int
	Branches    []Branch
	// Visits is the discounted number of times that it is played.
	Visits float64
}

// Branch is some readings that tell the same. They must not be changed.
type Branch struct {
	Readings []int32
	Next     int
	// Chance is how often it is taken, of the times that the episode goes on.
	Chance float64
}

func export(start *plan) *Controller {
	plans := postOrder([]*plan{start})
	slices.Reverse(plans)
	places := make(map[*plan]int, len(plans))
	for i, p := range plans {
		places[p] = i
	}
	c := &Controller{Value: start.values[0], Nodes: make([]Node, len(plans))}
	for i, p := range plans {
		c.Nodes[i] = Node{Phase: p.layer.phase, Move: int(p.move), Branches: make([]Branch, len(p.next))}
		for k, next := range p.next {
			c.Nodes[i].Branches[k] = Branch{Readings: p.layer.moves[p.move].branches[k].readings, Next: places[next]}
		}
	}
	return c
}

// count exports a controller with its visits, if the work suffices to find them.
func (s *solver) count(w *worker, start *plan, work float64) *Controller {
	c, t := export(start), s.traffic(w, start, 1e-6, work)
	c.Counted = t.settled
	for i, p := range t.plans {
		node, m := &c.Nodes[i], &p.layer.moves[p.move]
		node.Visits = max(0, floats.Sum(t.visits[i]))
		w.spread(m, normalised(t.visits[i]))
		total := 0.0
		for k := range node.Branches {
			node.Branches[k].Chance = w.follow(m, k)
			total += node.Branches[k].Chance
		}
		for k := range node.Branches {
			node.Branches[k].Chance /= max(total, vanishing)
		}
	}
	return c
}

// conclude returns the smallest controller that is as good as the best plan, which may lean on every plan before it.
func (s *solver) conclude(r *Result, detailed bool, work float64) {
	best := s.start()
	var sketches []*plan
	s.each(2, func(w *worker, i int) {
		if i == 0 {
			best = s.shrink(w, best, r.Stopped == Closed, work)
		} else if detailed && !s.staged {
			sketches = s.sketch(w, work)
		}
	})
	s.alone(func(w *worker) {
		for _, start := range slices.Backward(sketches) {
			if start.values[0] >= best.values[0] || s.meets(start.values[0]) {
				best = start
			}
		}
		if !detailed {
			r.Controller = export(best)
			return
		}
		r.Controller = s.count(w, best, work)
		for _, start := range sketches {
			r.Sketches = append(r.Sketches, s.count(w, start, work/float64(len(sketches))))
		}
	})
	if s.meets(r.Value) {
		r.Stopped = Closed
	}
}

func (s *solver) shrink(w *worker, best *plan, isClosed bool, work float64) *plan {
	for size, isWhole := 64, false; !isWhole && w.work < work/2; size *= 4 {
		var start *plan
		start, isWhole = s.compile(w, size, s.tolerance()/20, work/2)
		start = s.polish(w, start, s.tolerance()/20, work/4)
		if s.meets(start.values[0]) || !isClosed && start.values[0] >= best.values[0]-s.tolerance() {
			return start
		}
	}
	return best
}
