package pomdp

import (
	"context"
	"errors"
	"slices"
)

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
