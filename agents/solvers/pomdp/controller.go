package pomdp

import (
	"context"
	"errors"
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

// probe improves the plans at some beliefs, and returns the best for each.
func (s *solver) probe(probes []Probe, work float64) []*Controller {
	places := make([]place, len(probes))
	s.starts, s.paths = nil, nil
	for i, p := range probes {
		if places[i] = s.locate(p); places[i].layer != nil {
			s.starts = append(s.starts, places[i])
		}
	}
	s.budget, s.leastGain = s.spent+work, s.tolerance()/s.reach
	for gained := len(s.starts) > 0; gained && s.goesOn(); {
		before := s.sumAt(s.starts)
		s.raiseBy(20 * len(s.starts))
		gained = s.sumAt(s.starts) > before+s.tolerance()
	}
	controllers := make([]*Controller, len(probes))
	for i, at := range places {
		if at.layer != nil {
			controllers[i] = opening(s.workers[0].best(&at.layer.lower, at.belief))
		}
	}
	return controllers
}

func (s *solver) sumAt(places []place) (sum float64) {
	for _, at := range places {
		_, value := s.workers[0].best(&at.layer.lower, at.belief)
		sum += value
	}
	return sum
}

// opening exports a plan up to its first choice of branches, or until it repeats.
func opening(p *plan, value float64) *Controller {
	c, places := &Controller{Value: value}, map[*plan]int{}
	for {
		places[p] = len(c.Nodes)
		c.Nodes = append(c.Nodes, Node{Phase: p.layer.phase, Move: int(p.move)})
		if len(p.next) != 1 {
			return c
		}
		next, repeats := places[p.next[0]]
		if !repeats {
			next = len(c.Nodes)
		}
		c.Nodes[places[p]].Branches = []Branch{{Readings: p.layer.moves[p.move].branches[0].readings, Next: next}}
		if repeats {
			return c
		}
		p = p.next[0]
	}
}

// locate finds the smallest layer of the first phase that has a probe's states.
func (s *solver) locate(p Probe) (at place) {
	for _, l := range s.layers {
		if l.phase != 0 || at.layer != nil && len(l.states) >= len(at.layer.states) {
			continue
		}
		var b belief
		for i, state := range p.States {
			if own, has := slices.BinarySearch(l.states, state); has {
				b.add(int32(own), p.Masses[i])
			}
		}
		if len(b.states) == len(p.States) {
			at = place{l, b}
		}
	}
	return at
}

// Value returns what a controller earns in a model that has the same phases and readings as the one that it was made for.
func Value(ctx context.Context, m *Model, c *Controller) (float64, error) {
	s, err := newSolver(ctx, m)
	if err != nil {
		return 0, err
	}
	type pair struct {
		node  int
		layer *layer
	}
	pairs := []pair{{0, s.layers[0]}}
	plans := map[pair]*plan{pairs[0]: {layer: s.layers[0]}}
	for i := 0; i < len(pairs) && s.memory.refusal == nil; i++ {
		p, node := plans[pairs[i]], c.Nodes[pairs[i].node]
		p.move = int32(node.Move)
		move := &p.layer.moves[p.move]
		for k, to := range move.to {
			taken := slices.IndexFunc(node.Branches, func(b Branch) bool { return slices.Contains(b.Readings, move.branches[k].readings[0]) })
			if taken < 0 {
				return 0, errors.New("the controller has no branch for a reading that the model can give")
			}
			next := pair{node.Branches[taken].Next, to}
			if plans[next] == nil {
				plans[next] = &plan{layer: to}
				pairs = append(pairs, next)
			}
			p.next = append(p.next, plans[next])
		}
		s.memory.take(planBytes(p) + settleBytes*len(p.layer.states))
	}
	if s.memory.refusal != nil {
		return 0, s.memory.refusal
	}
	start, settled := plans[pairs[0]], false
	s.alone(func(w *worker) { settled = s.evaluate(w, []*plan{start}, s.scale*precision, workPerSecond) })
	if !settled {
		return 0, errors.New("the controller's value did not settle")
	}
	return start.values[0], nil
}
