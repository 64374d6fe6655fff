package dp

import (
	"context"
	"slices"
)

// suffix is the last ticks of some strings of a policy. Strings that end alike share
// the work of those ticks, so a policy's transition matrix, which may be dense, is never formed.
type suffix struct {
	action int32
	// longer has the suffixes that put one more control before this one.
	longer []*suffix
	// owners are the states whose whole string this is, and needed those in which it may begin.
	owners, needed []int32
}

// evaluator applies a policy's Bellman operator.
type evaluator struct {
	*problem
	root suffix
	// levels has a vector of values for each length of suffix.
	levels [][]float64
	marked []bool
}

func (p *problem) evaluator() *evaluator {
	return &evaluator{problem: p, marked: make([]bool, p.states)}
}

func (e *evaluator) use(policy Policy) {
	e.root = suffix{}
	for state, controls := range policy {
		node := &e.root
		for _, action := range slices.Backward(controls) {
			i := slices.IndexFunc(node.longer, func(s *suffix) bool { return s.action == action })
			if i < 0 {
				i, node.longer = len(node.longer), append(node.longer, &suffix{action: action})
			}
			node = node.longer[i]
		}
		node.owners = append(node.owners, int32(state))
		for len(e.levels) < len(controls) {
			e.levels = append(e.levels, make([]float64, e.states))
		}
	}
	for _, last := range e.root.longer {
		e.findNeeded(last)
	}
}

func (e *evaluator) findNeeded(node *suffix) {
	for _, longer := range node.longer {
		e.findNeeded(longer)
	}
	// Where many states are needed, all are computed: that is quicker than finding which.
	crowded := func(s *suffix) bool { return len(s.needed) > e.states/2 }
	if i := slices.IndexFunc(node.longer, crowded); i >= 0 {
		if node.needed = node.longer[i].needed; len(node.needed) < e.states {
			node.needed = make([]int32, e.states)
			for state := range node.needed {
				node.needed[state] = int32(state)
			}
		}
		return
	}
	mark := func(states []int32) {
		for _, state := range states {
			if !e.marked[state] {
				e.marked[state], node.needed = true, append(node.needed, state)
			}
		}
	}
	mark(node.owners)
	for _, longer := range node.longer {
		for _, state := range longer.needed {
			mark(e.actions[longer.action].successors(int(state)))
		}
	}
	for _, state := range node.needed {
		e.marked[state] = false
	}
}

// payoff is what a pass adds up: rewards by action, which may be nil, less the fees.
type payoff struct {
	of                func(*matrix) []float64
	startFee, lookFee float64
}

// apply sets dst to the payoff of one decision, plus x at the look that ends it.
func (e *evaluator) apply(dst, x []float64, pay payoff) {
	clear(dst)
	var visit func(node *suffix, level int, after []float64, fee float64)
	visit = func(node *suffix, level int, after []float64, fee float64) {
		m, values := &e.actions[node.action], e.levels[level]
		if pay.of == nil {
			for _, state := range node.needed {
				values[state] = e.discount * m.expect(int(state), after)
			}
		} else {
			reward := pay.of(m)
			for _, state := range node.needed {
				values[state] = reward[state] - fee + e.discount*m.expect(int(state), after)
			}
		}
		for _, state := range node.owners {
			dst[state] = values[state] - pay.startFee
		}
		for _, longer := range node.longer {
			visit(longer, level+1, values, 0)
		}
	}
	for _, last := range e.root.longer {
		visit(last, 0, x, pay.lookFee)
	}
}

// exact is the precision that stands for "as exactly as floating point allows".
const exact = 0

// evaluate turns values, which are a first guess, into the policy's own. It may
// stop early, once no state's Bellman equation is out by more than precision.
func (e *evaluator) evaluate(ctx context.Context, values []float64, policy Policy, precision float64) error {
	e.use(policy)
	rewards := make([]float64, e.states)
	e.apply(rewards, make([]float64, e.states), payoff{func(m *matrix) []float64 { return m.reward }, e.startFee, e.lookFee})
	if e.discount == 1 {
		if err := e.checkFinite(ctx, values, rewards); err != nil {
			return err
		}
	}
	return fixedPoint(ctx, values, rewards, func(dst, x []float64) { e.apply(dst, x, payoff{}) }, precision)
}
